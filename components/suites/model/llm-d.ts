import { GPU_MODELS, type GpuModel } from "../../../lib/model/gpus";
import type { StackOutputs } from "../../core/model/outputs";
import type { SuiteFacts } from "./suite";

/** The installer's names for a node layout, by the models in it. */
const LAYOUTS: Record<string, string> = {
  "a100,h100,mi300x": "nvidia-mix",
  "a100,mi250,mi300x": "amd-mix",
  gaudi2: "intel-gaudi",
  max1100: "intel-i915",
  b60: "intel-xe",
};

/** The namespaces of the tenant that was asked for, or else of the one that has llm-d's keys. */
export function llmdNamespaces({
  outputs,
  tenant,
}: SuiteFacts): Partial<Record<"wva" | "llmd" | "monitoring", string>> {
  const tenants = Object.values(outputs.tenants);
  const chosen =
    tenant === undefined
      ? (tenants.find(({ namespaces }) => "wva" in namespaces || "llmd" in namespaces) ??
        tenants[0])
      : outputs.tenants[tenant];
  const namespaces = chosen?.namespaces ?? {};
  // With one namespace, as in llm-d's own pull requests, the controller and the models share it.
  const shared = namespaces.wva ?? namespaces.llmd ?? Object.values(namespaces)[0];
  return {
    wva: namespaces.wva ?? shared,
    llmd: namespaces.llmd ?? shared,
    monitoring: namespaces.monitoring,
  };
}

function gpuVariables({ pools }: StackOutputs): Record<string, string | undefined> {
  const models = [...new Set(Object.values(pools).flatMap(({ gpu }) => gpu?.model ?? []))].sort();
  const [first] = models;
  if (first === undefined) return {};
  const vendors = new Set(models.map((model: GpuModel) => GPU_MODELS[model].family.resource));
  const byVendor = vendors.size === 1 ? GPU_MODELS[first].family.vendor : "mix";
  return {
    GPU_TYPE: LAYOUTS[models.join()] ?? byVendor,
    ACCELERATOR_TYPE: (models.includes("h100") ? "h100" : first).toUpperCase(),
  };
}

/**
 * What llm-d's autoscaling suite and its installer read from the infrastructure. They spell the
 * namespaces differently. `DELETE_CLUSTER` is never set: the suite would delete the cluster itself.
 */
export function llmdVariables(facts: SuiteFacts): Record<string, string> {
  const { suite, outputs } = facts;
  const { keda, capabilities, context } = outputs;
  const { wva, llmd, monitoring } = llmdNamespaces(facts);
  const monitoringNamespace =
    monitoring ?? (suite.openShift ? "openshift-user-workload-monitoring" : undefined);
  const emulated = !suite.standing && !capabilities.realGpus;
  const variables = {
    ENVIRONMENT: suite.openShift ? "openshift" : emulated ? "kind-emulator" : "kubernetes",
    CLUSTER_NAME: emulated ? context.replace(/^kind-/, "") : undefined,
    WVA_NAMESPACE: wva,
    WVA_NS: wva,
    LLMD_NAMESPACE: llmd,
    LLMD_NS: llmd,
    MONITORING_NAMESPACE: monitoringNamespace,
    // Its Makefile overwrites the three above from these.
    CONTROLLER_NAMESPACE: wva,
    E2E_EMULATED_LLMD_NAMESPACE: llmd,
    E2E_MONITORING_NAMESPACE: monitoringNamespace,
    CONTROLLER_INSTANCE: suite.pr === undefined ? undefined : wva,
    SKIP_CLUSTER_CRDS: suite.standing ? "true" : undefined,
    SCALER_BACKEND: keda ? "keda" : "prometheus-adapter",
    KEDA_NAMESPACE: keda?.namespace,
    KEDA_CHART_VERSION: keda?.version,
    KEDA_HELM_INSTALL: "false",
    SCALE_TO_ZERO_ENABLED: String(capabilities.hpaScaleToZero),
    USE_SIMULATOR: String(!capabilities.realGpus),
    ...gpuVariables(outputs),
  };
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
