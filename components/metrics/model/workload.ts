// What the objects of metrics-server and of Prometheus have in common.
import type { Manifest } from "../../../lib/model/kube-object";
import { RBAC_API, RBAC_GROUP, type PolicyRule } from "../../../lib/model/rbac/api";
import type { ClusterProfile } from "../../core/model/cluster-profile";
import { METRICS_NAMESPACE as namespace } from "./names";

export const TLS_SECRET = "metrics-tls";
export const TLS_FOLDER = "/etc/metrics-tls";

/** One check waits for all of them, and can say why a pod is not ready. */
export const NOT_AWAITED = { "pulumi.com/skipAwait": "true" };

export type Site = Pick<ClusterProfile, "addonPlacement" | "capabilities">;

/** A service account that may do this in the whole cluster. */
export function account(name: string, rules: PolicyRule[]): Manifest[] {
  const metadata = { name: `scalebed:${name}` };
  return [
    {
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name, namespace, annotations: NOT_AWAITED },
    },
    { apiVersion: RBAC_API, kind: "ClusterRole", metadata, rules },
    {
      apiVersion: RBAC_API,
      kind: "ClusterRoleBinding",
      metadata,
      roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: metadata.name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    },
  ];
}

export interface Workload {
  name: string;
  /** The name of its service account, and of the Service that selects it. */
  partOf: string;
  image: string;
  args: string[];
  /** By name. The first answers at `readyPath`, over TLS if its name is `https`. */
  ports: Record<string, number>;
  readyPath: string;
  /** By mount path. */
  volumes: Record<string, object>;
  annotations?: Record<string, string>;
}

const selectorOf = (partOf: string): Record<string, string> => ({
  "app.kubernetes.io/part-of": partOf,
});

export function deployment(workload: Workload, { addonPlacement }: Site): Manifest {
  const { name, partOf, image, args, ports, readyPath, annotations } = workload;
  const labels = { "app.kubernetes.io/name": name, ...selectorOf(partOf) };
  const volumes = Object.entries(workload.volumes);
  const [port] = Object.keys(ports);
  const container = {
    name,
    image,
    args,
    ports: Object.entries(ports).map(([key, containerPort]) => ({ name: key, containerPort })),
    readinessProbe: {
      httpGet: { path: readyPath, port, scheme: port?.toUpperCase() },
      periodSeconds: 2,
    },
    resources: { requests: { cpu: "20m", memory: "64Mi" } },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 65534,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      seccompProfile: { type: "RuntimeDefault" },
    },
    volumeMounts: volumes.map(([mountPath], index) => ({ name: `volume-${index}`, mountPath })),
  };
  const spec = {
    serviceAccountName: partOf,
    // They keep nothing, and the deletion of their namespace would wait for the default.
    terminationGracePeriodSeconds: 2,
    nodeSelector: { "kubernetes.io/os": "linux", ...addonPlacement.nodeSelector },
    tolerations: addonPlacement.tolerations,
    containers: [container],
    volumes: volumes.map(([, source], index) => ({ name: `volume-${index}`, ...source })),
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels, annotations: NOT_AWAITED },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec },
    },
  };
}

/** Each port leads to the pods that have a port of its name. */
export function service(name: string, ports: Record<string, number>): Manifest {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name, namespace, annotations: NOT_AWAITED },
    spec: {
      selector: selectorOf(name),
      ports: Object.entries(ports).map(([key, port]) => ({ name: key, port, targetPort: key })),
    },
  };
}
