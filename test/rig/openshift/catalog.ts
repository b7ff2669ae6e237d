/** An operator as the real catalogs describe it. Deliberately not taken from the source under test. */
export interface CatalogEntry {
  catalog: string;
  /** Oldest first. The last is the head of channel `stable`. */
  csvs: string[];
  /** Folders of real CRDs that it brings. */
  crds: string[];
  allNamespaces: boolean;
}

const KEDA_PACKAGE = "openshift-custom-metrics-autoscaler-operator";

export const CATALOG: Record<string, CatalogEntry> = {
  [KEDA_PACKAGE]: {
    catalog: "redhat-operators",
    csvs: ["2.18.1-2", "2.19.0-1", "2.19.0-4", "2.20.2-1"].map(
      (version) => `custom-metrics-autoscaler.v${version}`,
    ),
    crds: ["custom-metrics-autoscaler", "keda"],
    allNamespaces: true,
  },
  nfd: {
    catalog: "redhat-operators",
    csvs: ["nfd.4.19.0-202601120612"],
    crds: ["cluster-nfd-operator"],
    allNamespaces: false,
  },
  "gpu-operator-certified": {
    catalog: "certified-operators",
    csvs: ["25.10.1", "26.7.0", "26.7.1"].map((version) => `gpu-operator-certified.v${version}`),
    crds: ["gpu-operator"],
    allNamespaces: false,
  },
};
