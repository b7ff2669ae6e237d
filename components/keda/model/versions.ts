import { KEDA_MODULE_VERSION, minorOf } from "../../../lib/model/versions";

export type KedaMode = "install" | "existing" | "auto" | "none";
export type KedaSource = "chart" | "module" | "operator";

export const DEFAULT_KEDA_NAMESPACE = "keda-system";

/** The oldest and newest Kubernetes 1.x minor that each KEDA minor documents. The charts check less. */
const SUPPORTED_KUBERNETES: Readonly<Record<string, readonly [number, number]>> = {
  "2.17": [30, 32],
  "2.18": [31, 33],
  "2.19": [32, 34],
  "2.20": [33, 35],
};

export function kedaChartUrl(version: string): string {
  return `https://kedacore.github.io/charts/keda-${version}.tgz`;
}

/** A warning when KEDA does not support this Kubernetes. Such a pair often works, so it is allowed. */
export function unsupportedPair(keda: string, kubernetes: string): string | undefined {
  const span = SUPPORTED_KUBERNETES[keda.split(".", 2).join(".")];
  const minor = minorOf(kubernetes);
  if (!span || (minor >= span[0] && minor <= span[1])) return undefined;
  return (
    `KEDA ${keda} supports Kubernetes 1.${span[0]} to 1.${span[1]}, and this cluster is ` +
    `${kubernetes}. Change keda.version or cluster.kubernetesVersion if it misbehaves.`
  );
}

/** The pin for a cluster: 2.19.0 as far as it is supported, and the newest chart beyond that. */
export function defaultKedaVersion(source: KedaSource, kubernetes: string): string {
  const tooOld = source === "chart" && minorOf(kubernetes) > 34;
  return tooOld ? "2.20.2" : KEDA_MODULE_VERSION;
}

/** The source to use when none is named. Only the chart has a version other than the module's. */
export function sourceFor(version: string | undefined, usual: KedaSource): KedaSource {
  const isOther = version !== undefined && version !== KEDA_MODULE_VERSION;
  return usual === "module" && isOther ? "chart" : usual;
}
