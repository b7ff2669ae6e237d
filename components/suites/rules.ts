import type { Fault } from "../../lib/model/errors";
import type { StackOutputs } from "../core/model/outputs";
import { resolvePools, summarisePools } from "../pools/model/pools";
import { referenceFaults } from "./model/variables";
import { platformOf } from "../../program/platforms";
import type { StackSpec } from "../../program/schema";

/** The outputs that the stack will have. Only the keys matter. */
function outputKeys({
  cluster,
  keda,
  kueue,
  tenants,
  pr,
  ttl,
}: StackSpec): Partial<Record<keyof StackOutputs, unknown>> {
  const keys = (...names: string[]): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, ""]));
  const tenantKeys = Object.entries(tenants).map(
    ([name, { namespaces = {}, clusterRoles = {} }]) => {
      const own = Object.keys(namespaces).length > 0 ? namespaces : keys(name);
      return [
        name,
        { kubeconfig: "", namespaces: own, clusterRoles: keys(...Object.keys(clusterRoles)) },
      ] as const;
    },
  );
  return {
    ...keys("kubeconfig", "context", "platform", "kubernetesVersion"),
    keda: keda.mode === "none" ? undefined : keys("version", "namespace", "managedBy"),
    capabilities: keys("hpaScaleToZero", "podsExecute", "realGpus"),
    pools: summarisePools(resolvePools(cluster.pools)),
    tenants: Object.fromEntries(tenantKeys),
    azure: platformOf(cluster).azureKeys?.(cluster),
    kueue: kueue && keys("version", "namespace"),
    workers: kueue && keys(...Object.keys(kueue.workers)),
    expiresAt: (pr ?? ttl) === undefined ? undefined : "",
  };
}

function kueueSuits({ kueue }: StackSpec): boolean {
  return (
    kueue !== undefined && (kueue.wiring === "none" || Object.keys(kueue.workers).length === 0)
  );
}

export function suiteFaults(spec: StackSpec): Fault[] {
  const { suite, cluster } = spec;
  if (!suite) return [];
  const faults = referenceFaults(suite, outputKeys(spec));
  if (suite.preset === "cluster-autoscaler" && !platformOf(cluster).azureKeys?.(cluster).identity) {
    const message =
      "cluster-autoscaler needs platform aks, with autoscaler.mode self-hosted or identity-only.";
    faults.push({ path: ["preset"], message });
  }
  if (suite.preset === "kueue" && !kueueSuits(spec)) {
    const message =
      "kueue needs scalebed:kueue, with wiring none if it has workers: the suite joins them itself.";
    faults.push({ path: ["preset"], message });
  }
  if (suite.inferencePool && suite.preset !== "llm-d") {
    faults.push({
      path: ["inferencePool"],
      message: "is for the preset llm-d. Set that preset, or remove it.",
    });
  }
  return faults;
}
