import { minorOf } from "../../../lib/model/versions";

export type KedaMode = "install" | "existing" | "auto" | "none";
export type KedaSource = "chart" | "module" | "operator";

export const DEFAULT_KEDA_NAMESPACE = "keda-system";

/** The version in `tools/go/shared`: the only one that `source: module` has, and that can be built. */
export const KEDA_MODULE_VERSION = "2.19.0";

/** The sha256 of each chart archive. The project publishes no signatures. */
export const KEDA_CHART_DIGESTS: Readonly<Record<string, string>> = {
  "2.17.0": "8ec680ab2559fa427f26c16676c33827d8cb000856123d9551b7646ffb557cb1",
  "2.17.1": "e207df9f3d02a601ea529b5a58b5757790c02662d40221b2aa0d1466c662ea42",
  "2.17.2": "668abc60b4e7cfa28134f8be727a376d8ab90a5dc9fda72ecf5fc7e86a8dffa0",
  "2.17.3": "424f824451b69766ec509fafedd41b760e695b980864baf4da1d52e7e8e1451e",
  "2.18.0": "93e43989020402da05e9dfa362cf5ff4cc3f063f53338f9499de227caef4f461",
  "2.18.1": "de3eb230053335afdd423bc04e63ec07238bcbbaba3561e290151d7dfbe6bcd9",
  "2.18.2": "627d8c3577d3b06617743d540dd38d08302bc4d5fd531cbd7721da2038ca19a6",
  "2.18.3": "8c0eecd5e6f719a9378e903ee1d9bc54faf95ecba6c78985a61bba0a1f5e5729",
  "2.19.0": "6ee0edbb604577aaa2db07a4eecd836c69e1b1266f2db88a55010870faaad34b",
  "2.20.0": "551144e4f41f8662d6394b3c2b687781bd83c9c3a25429c7e9d70adec386ee85",
  "2.20.1": "584c42b33427151abc03d4dd0c8c24be6c9aec96fc988dcf1559711c4dbd0d79",
  "2.20.2": "db60b1fa60f0565fefa4ce2f87e855b6a8854363ee82962fbe28a12a70d64c4c",
};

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
