// The objects that generated charts are made of, and the values that each of their fields may take.
import { binding, clusterRole, configMap, crd, object, RBAC } from "../../support/charts";

/** Stands for the release's namespace. Cluster-wide names contain it, so that releases do not collide. */
export const NAMESPACE = "{{ .Release.Namespace }}";

/** The label of pods that are to run to their end. */
export const TASK = "example.com/task";

/** Values by dotted path. `undefined` removes the key, and `null` leaves it without a value. */
type Fields = Record<string, unknown[]>;

export type FieldGroup = "plain" | "defaulted" | "empty" | "immutable";

export interface Shape extends Partial<Record<FieldGroup, Fields>> {
  make(name: string): any;
  /** Rewrites the manifest for its other API version. */
  convert?(manifest: any): void;
  clusterWide?: boolean;
}

const CONTAINER = "spec.template.spec.containers.0";
const MAPS = [undefined, { a: "1" }, { a: "2", b: "1" }, { b: "2" }];
const rule = (...verbs: string[]) => ({ apiGroups: [""], resources: ["pods"], verbs });
const RULES = [[rule("get")], [rule("get", "list")], [rule("list"), rule("watch")]];

/** Paused, so that no pods cost time. */
function deployment(name: string, env?: object[]) {
  const labels = { app: name, tier: "web" };
  const spec = { containers: [{ name: "main", image: "app:1", env }] };
  return object("apps/v1", "Deployment", name, {
    spec: {
      paused: true,
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels }, spec },
    },
  });
}

function job(name: string, suspend: boolean) {
  const labels = { [TASK]: name };
  const spec = { restartPolicy: "Never", containers: [{ name: "main", image: "task:1" }] };
  return object("batch/v1", "Job", name, {
    metadata: { labels },
    spec: { suspend, template: { metadata: { labels }, spec } },
  });
}

const service = (name: string) =>
  object("v1", "Service", name, { spec: { ports: [{ name: "http", port: 80 }] } });

const cpuTarget = (averageUtilization: number) => [
  {
    type: "Resource",
    resource: { name: "cpu", target: { type: "Utilization", averageUtilization } },
  },
];

const WIDGET_SCHEMA = {
  type: "object",
  properties: {
    spec: {
      type: "object",
      properties: {
        size: { type: "integer" },
        mode: { type: "string", default: "auto" },
        options: { type: "object", additionalProperties: { type: "string" } },
        relabelings: { type: "array", items: { type: "string" } },
      },
    },
  },
};

/** Installed once, for all charts. It serves two versions. */
export function widgetCrd() {
  const definition: any = crd("Widget");
  definition.spec.versions = ["v1beta1", "v1"].map((name) => ({
    name,
    served: true,
    storage: name === "v1",
    schema: { openAPIV3Schema: WIDGET_SCHEMA },
  }));
  return definition;
}

export const SHAPES = {
  settings: {
    make: (name) => configMap(name, { data: { a: "1" } }),
    plain: { data: MAPS, "metadata.labels": MAPS, "metadata.annotations": MAPS },
    empty: { data: [null, {}, { a: "" }], "metadata.annotations": [null, {}] },
  },
  frozen: {
    make: (name) => configMap(name, { immutable: true, data: { a: "1" } }),
    plain: { "metadata.labels": MAPS },
    immutable: { "data.a": ["1", "2"] },
  },
  secret: {
    make: (name) => object("v1", "Secret", name, { data: { a: btoa("first-value") } }),
    plain: { data: [{ a: btoa("second-value") }, { b: btoa("third-value") }, undefined] },
    empty: { data: [null, {}, { a: "" }] },
    immutable: { type: ["example.com/one", "example.com/two"] },
  },
  login: {
    make: (name) => object("v1", "Secret", name, { stringData: { user: "first-value" } }),
    plain: { stringData: [{ user: "second-value" }, { user: "first-value", key: "third-value" }] },
    defaulted: { type: [undefined, "Opaque"] },
  },
  account: {
    make: (name) => object("v1", "ServiceAccount", name),
    plain: { automountServiceAccountToken: [undefined, true, false], "metadata.labels": MAPS },
    empty: { imagePullSecrets: [null, []], "metadata.labels": [null, {}] },
  },
  role: {
    make: (name) => object(`${RBAC}/v1`, "Role", name, { rules: RULES[0] }),
    plain: { rules: RULES },
    empty: { rules: [null, []] },
  },
  binding: {
    make: (name) => binding("RoleBinding", name, "view"),
    plain: { "subjects.0.name": ["app", "other"] },
    immutable: { "roleRef.name": ["view", "edit"] },
  },
  reader: {
    make: (name) => clusterRole(`${name}-${NAMESPACE}`, { rules: RULES[0] }),
    clusterWide: true,
    plain: { rules: RULES, "metadata.labels": MAPS },
  },
  service: {
    make: service,
    plain: { "spec.ports.0.port": [80, 8080], "spec.selector": MAPS },
    defaulted: {
      "spec.type": [undefined, "ClusterIP", "NodePort"],
      "spec.sessionAffinity": [undefined, "ClientIP"],
      "spec.ports.0.protocol": [undefined, "TCP", "UDP"],
      "spec.ports.0.targetPort": [undefined, 9090, "web"],
    },
    empty: { "spec.clusterIP": ["", null], "spec.selector": [null, {}] },
  },
  peers: { make: service, immutable: { "spec.clusterIP": ["None"] } },
  web: {
    make: (name) => deployment(name),
    plain: {
      [`${CONTAINER}.image`]: ["app:1", "app:2", "app:3"],
      [`${CONTAINER}.env`]: [
        undefined,
        [{ name: "A", value: "1" }],
        [{ name: "A", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
        [
          { name: "B", value: "2" },
          { name: "A", value: "2" },
        ],
      ],
      [`${CONTAINER}.resources`]: [
        undefined,
        { limits: { cpu: 0.5 } },
        { limits: { cpu: "1000m" } },
      ],
      [`${CONTAINER}.readinessProbe`]: [
        undefined,
        { httpGet: { port: 80 } },
        { tcpSocket: { port: 80 } },
      ],
      "spec.replicas": [0, 1, 2, 3],
    },
    defaulted: {
      "spec.replicas": [undefined, 2],
      "spec.strategy": [undefined, { type: "Recreate" }, { rollingUpdate: { maxSurge: 2 } }],
      [`${CONTAINER}.imagePullPolicy`]: [undefined, "Always"],
    },
    empty: {
      [`${CONTAINER}.env`]: [null, [], [{ name: "A", value: "" }]],
      [`${CONTAINER}.resources`]: [null, {}],
      "spec.template.spec.nodeSelector": [null, {}],
    },
    immutable: { "spec.selector.matchLabels.tier": [undefined, "web"] },
  },
  // Helm cannot patch a list with a repeated name, so this one's variables never change.
  verbose: {
    make: (name) =>
      deployment(
        name,
        ["info", "debug"].map((value) => ({ name: "LOG_LEVEL", value })),
      ),
    plain: { [`${CONTAINER}.image`]: ["app:1", "app:2"] },
  },
  batch: {
    make: (name) => job(name, true),
    defaulted: { "spec.parallelism": [undefined, 2] },
    immutable: { [`${CONTAINER}.image`]: ["task:1", "task:2"] },
  },
  // Its target does not exist, so the real controller scales nothing.
  scaler: {
    make: (name) =>
      object("autoscaling/v2", "HorizontalPodAutoscaler", name, {
        spec: {
          scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "elsewhere" },
          maxReplicas: 4,
          metrics: cpuTarget(60),
        },
      }),
    convert(manifest) {
      const toV1 = manifest.apiVersion === "autoscaling/v2";
      manifest.apiVersion = toV1 ? "autoscaling/v1" : "autoscaling/v2";
      manifest.spec.metrics = toV1 ? undefined : cpuTarget(60);
      manifest.spec.targetCPUUtilizationPercentage = toV1 ? 60 : undefined;
    },
    plain: { "spec.maxReplicas": [4, 6] },
    defaulted: { "spec.minReplicas": [undefined, 1, 2] },
  },
  widget: {
    make: (name) =>
      object("example.com/v1beta1", "Widget", name, { spec: { size: 1, options: { a: "1" } } }),
    convert(manifest) {
      manifest.apiVersion = `example.com/${manifest.apiVersion.endsWith("v1") ? "v1beta1" : "v1"}`;
    },
    plain: { "spec.size": [1, 2], "spec.options": MAPS, "spec.relabelings": [undefined, ["x"]] },
    defaulted: { "spec.mode": [undefined, "auto", "manual"] },
    empty: { "spec.relabelings": [null, []], "spec.options": [null, {}], "spec.mode": [null, ""] },
  },
  volume: {
    make: (name) =>
      object("v1", "PersistentVolumeClaim", name, {
        spec: {
          storageClassName: "slow",
          accessModes: ["ReadWriteOnce"],
          resources: { requests: { storage: "1Gi" } },
        },
      }),
    plain: { "metadata.labels": MAPS },
    defaulted: { "spec.volumeMode": [undefined, "Filesystem"] },
    immutable: { "spec.storageClassName": ["slow", "fast"] },
  },
  // It has no rules, so the API server never calls it.
  webhook: {
    make: (name) =>
      object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        `${name}-${NAMESPACE}`,
        {
          webhooks: [
            {
              name: "check.example.com",
              admissionReviewVersions: ["v1"],
              sideEffects: "None",
              clientConfig: { caBundle: "Cg==", service: { name, namespace: NAMESPACE } },
            },
          ],
        },
      ),
    clusterWide: true,
    plain: { "webhooks.0.clientConfig.service.path": [undefined, "/check"] },
    defaulted: { "webhooks.0.timeoutSeconds": [undefined, 5] },
    empty: { "webhooks.0.clientConfig.caBundle": [undefined, ""] },
  },
  definition: {
    make(name) {
      const definition: any = crd("Gadget");
      definition.spec.group = `${name}.${NAMESPACE}.example.com`;
      definition.metadata.name = `gadgets.${definition.spec.group}`;
      return definition;
    },
    clusterWide: true,
    plain: { "spec.names.categories": [undefined, ["tools"]] },
    immutable: { "spec.scope": ["Namespaced", "Cluster"] },
  },
} satisfies Record<string, Shape>;

/** Objects that are installed as hooks. */
export const HOOK_SHAPES = {
  notice: {
    make: (name) => configMap(name, { data: { a: "1" } }),
    plain: { "data.a": ["1", "2"] },
  },
  task: {
    make: (name) => job(name, false),
    plain: { [`${CONTAINER}.image`]: ["task:1", "task:2"] },
  },
} satisfies Record<string, Shape>;

/** Every kind that a chart may have, in the version in which it is read. */
export const KINDS = [
  ...new Map(
    Object.values<Shape>(SHAPES)
      .map((shape) => shape.make("any"))
      .map(({ apiVersion, kind }) => [kind, { apiVersion, kind }]),
  ).values(),
];
