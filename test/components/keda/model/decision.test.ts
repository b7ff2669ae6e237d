import { describe, expect, test } from "vitest";
import { kedaDecision } from "../../../../components/keda/model/decision";
import { kedaStateOf } from "../../../../components/keda/model/state";
import { withMarks } from "../../../../components/core/model/marks";

const owner = { project: "scalebed", stack: "shared" };
const ours = (object: any) => withMarks(object, owner);
const crd = { kind: "CustomResourceDefinition", metadata: { name: "scaledobjects.keda.sh" } };

function operator(namespace: string, metadata = {}, container = {}, availableReplicas = 1): any {
  const containers = [
    { image: "registry:5000/kedacore/keda:2.18.1", command: ["/keda"], ...container },
  ];
  return {
    kind: "Deployment",
    metadata: { name: "keda-operator", namespace, ...metadata },
    spec: { template: { spec: { containers } } },
    status: { availableReplicas },
  };
}

function apiService(namespace: string, name = "keda-metrics-apiserver", status = "True"): any {
  return {
    kind: "APIService",
    metadata: { name: "v1beta1.external.metrics.k8s.io" },
    spec: { service: { namespace, name } },
    status: { conditions: [{ type: "Available", status, reason: "ServiceNotFound" }] },
  };
}

const subscription = {
  kind: "Subscription",
  metadata: { name: "keda", namespace: "openshift-keda" },
};
const whole = (deployment: any, service?: string) => ({
  crd,
  deployments: [deployment],
  apiService: apiService(deployment.metadata.namespace, service),
});

function decide(evidence: any, wish: any) {
  const state = kedaStateOf({ deployments: [], subscriptions: [], ...evidence }, owner);
  try {
    return kedaDecision(state, wish) as any;
  } catch (error) {
    return { action: `refuse: ${(error as Error).message}` };
  }
}

describe("each state in each mode", () => {
  const healthy = whole(operator("keda"));
  const [INSTALL, USE] = [/^install$/, /^use$/];
  const always = (refusal: RegExp) => [refusal, refusal, refusal] as const;
  const OURS = [INSTALL, INSTALL, /would uninstall it/] as const;

  test.each<[string, object, RegExp, RegExp, RegExp]>([
    ["absent", {}, INSTALL, INSTALL, /has no KEDA.*install or auto/],
    ["ours", { ...whole(ours(operator("keda"))), apiService: ours(apiService("keda")) }, ...OURS],
    ["ours, as far as the CRDs", { crd: ours(crd) }, ...OURS],
    [
      "ours, with a dead APIService",
      { apiService: ours(apiService("keda", "x", "False")) },
      ...OURS,
    ],
    ["ours, through OLM", { ...healthy, subscriptions: [ours(subscription)] }, ...OURS],
    ["foreign", healthy, /already runs in namespace keda.*existing or auto/, USE, USE],
    ["foreign, on CRDs that we left", { ...healthy, crd: ours(crd) }, /already runs/, USE, USE],
    ["leftover CRDs", { crd }, ...always(/CRDs are on the cluster, but no KEDA operator/)],
    ["an operator with no pod", whole(operator("keda", {}, {}, 0)), ...always(/no available pod/)],
    ["no APIService", { ...healthy, apiService: undefined }, ...always(/APIService .* is missing/)],
    ["no CRDs", { ...healthy, crd: undefined }, ...always(/CRD .* is missing/)],
    [
      "a dead APIService",
      { ...healthy, apiService: apiService("keda", undefined, "False") },
      ...always(/unavailable \(ServiceNotFound\)/),
    ],
    [
      "a rival beside KEDA",
      whole(operator("keda"), "prometheus-adapter"),
      ...always(/only one provider/),
    ],
    ["a subscription alone", { crd, subscriptions: [subscription] }, ...always(/KedaController/)],
    [
      "ours and another",
      { ...healthy, deployments: [operator("keda"), ours(operator("mine"))] },
      ...always(/overlap/),
    ],
  ])("%s", (_, evidence, install, auto, existing) => {
    expect(decide(evidence, { mode: "install" }).action).toMatch(install);
    expect(decide(evidence, { mode: "auto" }).action).toMatch(auto);
    expect(decide(evidence, { mode: "existing" }).action).toMatch(existing);
  });

  test.each(["install", "auto", "existing"])("a pull request in mode %s only ever uses", (mode) => {
    expect(decide({}, { mode, pr: 1 }).action).toMatch(/never installs/);
    expect(decide(healthy, { mode, pr: 1 }).action).toBe("use");
  });
});

test.each([
  ["manifests", whole(operator("keda")), "keda"],
  [
    "helm",
    whole(
      operator("scaling", { name: "op", labels: { "app.kubernetes.io/managed-by": "Helm" } }),
      "op-metrics-apiserver",
    ),
    "scaling",
  ],
  [
    "olm",
    whole(
      operator(
        "openshift-keda",
        {
          labels: { "app.kubernetes.io/version": "2.18.1" },
          ownerReferences: [{ kind: "KedaController" }],
        },
        { image: "registry/cma@sha256:1234", command: ["/usr/bin/keda"] },
      ),
    ),
    "openshift-keda",
  ],
  [
    "scalebed",
    whole(withMarks(operator("keda-system"), { ...owner, stack: "base" })),
    "keda-system",
  ],
])(
  "a KEDA managed by %s is found with its version and namespace",
  (managedBy, evidence, namespace) => {
    expect(decide(evidence, { mode: "existing" })).toEqual({
      action: "use",
      found: { version: "2.18.1", namespace, managedBy },
      warnings: [],
    });
  },
);

test("what differs from the wish is reported", () => {
  const watching = operator("keda", {}, { env: [{ name: "WATCH_NAMESPACE", value: "a,b" }] });
  const { warnings } = decide(whole(watching), {
    mode: "auto",
    version: "2.19.0",
    namespace: "other",
  });
  expect(warnings).toEqual([
    "keda.version is 2.19.0, but the cluster's KEDA is 2.18.1.",
    "keda.namespace is other, but the cluster's KEDA is in keda.",
    "The cluster's KEDA ignores ScaledObjects outside a, b.",
  ]);
});
