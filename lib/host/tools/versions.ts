import { KUEUE_VERSION } from "../../../components/kueue/model/settings";

/** After a change here, `npm run pin` records the new files' checksums in `tools/pins.json`. */
export const VERSIONS = {
  pulumi: "3.277.0",
  /** The version of `@pulumi/kubernetes` in package.json. */
  provider: "4.34.2",
  etcd: "3.6.17",
  /** controller-runtime's bundle, and the etcd in it. etcd's own release for macOS is a zip. */
  envtest: { bundle: "1.34.1", etcd: "3.6.4" },
  kwok: "0.8.0",
  helm: "3.19.0",
  kind: "0.32.0",
  kueue: KUEUE_VERSION,
  flagger: "1.44.0",
  go: "1.26.8",
  actionlint: "1.7.12",
};

/** The patch release of each Kubernetes minor that `local` runs, oldest first. */
export const KUBERNETES_RELEASES: Readonly<Record<string, string>> = {
  "1.32": "1.32.3",
  "1.33": "1.33.4",
  "1.34": "1.34.3",
  "1.35": "1.35.0",
};
