import type { Fault } from "../../lib/model/errors";
import {
  DEFAULT_KEDA_NAMESPACE,
  KEDA_MODULE_VERSION,
  sourceFor,
  unsupportedPair,
} from "./model/versions";
import { kedaFaults, NO_KEDA_YET, NO_OLM } from "./model/settings";
import { platformOf } from "../../program/platforms";
import type { StackSpec } from "../../program/schema";
import type { KedaSection } from "./schema";

type Sections = Pick<StackSpec, "cluster" | "keda">;

/** On a cluster that we do not create, the rest stays open: it follows from what is found there. */
export function kedaWithDefaults({ cluster, keda }: Sections): KedaSection {
  const { createsCluster, keda: defaults } = platformOf(cluster);
  const mode = keda.mode ?? (createsCluster ? "install" : "existing");
  if (!createsCluster || mode === "none") return { ...keda, mode };
  const source = keda.source ?? (defaults.source && sourceFor(keda.version, defaults.source));
  return {
    ...keda,
    mode,
    source,
    version: keda.version ?? (source === "module" ? KEDA_MODULE_VERSION : defaults.version),
    namespace: keda.namespace ?? (source === "operator" ? undefined : DEFAULT_KEDA_NAMESPACE),
  };
}

export function kedaSectionFaults({ cluster, keda }: Sections): Fault[] {
  const { createsCluster, keda: defaults } = platformOf(cluster);
  if (keda.mode === "none") return [];
  const faults = kedaFaults(keda);
  if (createsCluster && keda.mode === "existing")
    faults.push({ path: ["mode"], message: NO_KEDA_YET });
  if (createsCluster && keda.source === "operator" && defaults.source !== "operator") {
    faults.push({ path: ["source"], message: NO_OLM });
  }
  return faults;
}

export function kedaWarnings({ cluster, keda }: Sections): string[] {
  const kubernetes = "kubernetesVersion" in cluster ? cluster.kubernetesVersion : undefined;
  const warning =
    keda.mode !== "none" && keda.version && kubernetes && unsupportedPair(keda.version, kubernetes);
  return warning ? [warning] : [];
}
