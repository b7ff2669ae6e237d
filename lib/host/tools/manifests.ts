// The manifests that Scalebed takes from other projects: out of the repository, or else its Go module.
import path from "node:path";
import { KEDA_MODULE_VERSION, VERSIONS } from "../../model/versions";
import { KEDA_MODULE } from "./builds";
import type { GoFiles, RepositoryFolder } from "./sources";

interface Origin {
  version: string;
  /** On GitHub. */
  repository: string;
  /** Where the Go module is in the repository, if not at its top. */
  subfolder?: string;
  /** The module in `tools/go` that requires it. */
  module: string;
  /** The Go module's path. Default: the repository's. */
  from?: string;
  /** From the top of the Go module. */
  folder: string;
}

/** The CRDs of a framework that Kueue queues, at the version that Kueue is built against. */
function framework(repository: string, version: string, folder: string, from?: string): Origin {
  return { version, repository, module: "kueue", from, folder };
}

const ORIGINS = {
  keda: {
    version: KEDA_MODULE_VERSION,
    repository: "kedacore/keda",
    module: "shared",
    from: KEDA_MODULE,
    folder: "config",
  },
  kwok: {
    version: VERSIONS.kwok,
    repository: "kubernetes-sigs/kwok",
    module: "shared",
    from: "sigs.k8s.io/kwok",
    folder: "kustomize/stage",
  },
  kueue: {
    version: VERSIONS.kueue,
    repository: "kubernetes-sigs/kueue",
    module: "kueue",
    from: "sigs.k8s.io/kueue",
    folder: "config",
  },
  flagger: {
    version: VERSIONS.flagger,
    repository: "fluxcd/flagger",
    module: "flagger",
    folder: "artifacts/flagger",
  },
  jobset: framework(
    "kubernetes-sigs/jobset",
    "0.11.1",
    "config/components/crd/bases",
    "sigs.k8s.io/jobset",
  ),
  lws: framework("kubernetes-sigs/lws", "0.8.0", "config/crd/bases", "sigs.k8s.io/lws"),
  appwrapper: framework("project-codeflare/appwrapper", "1.2.0", "config/crd/bases"),
  kuberay: {
    ...framework("ray-project/kuberay", "1.6.0", "config/crd/bases"),
    subfolder: "ray-operator",
  },
  "mpi-operator": framework("kubeflow/mpi-operator", "0.8.0", "manifests/base"),
  // The repository has been renamed, and its first major version is the training operator.
  "training-operator": framework(
    "kubeflow/trainer",
    "1.9.3",
    "manifests/base/crds",
    "github.com/kubeflow/training-operator",
  ),
  trainer: framework(
    "kubeflow/trainer",
    "2.2.0",
    "manifests/base/crds",
    "github.com/kubeflow/trainer/v2",
  ),
} satisfies Record<string, Origin>;

export type ManifestSet = keyof typeof ORIGINS;

export const MANIFEST_SETS = Object.keys(ORIGINS) as ManifestSet[];

export function manifestSources(set: ManifestSet): [RepositoryFolder, GoFiles] {
  const { version, repository, subfolder = "", module, from, folder }: Origin = ORIGINS[set];
  const name = `${set}-manifests`;
  // Go reads a module in a subfolder at a tag that starts with that folder.
  const tag = path.posix.join(subfolder, `v${version}`);
  // GitHub ignores the last part of the address, which gives the file a name of its own in a mirror.
  const url = `https://github.com/${repository}/archive/${tag}/${set}-${version}.tar.gz`;
  const goModule = from ?? path.posix.join("github.com", repository, subfolder);
  return [
    { type: "repository", name, version, url, folder: path.posix.join(subfolder, folder) },
    { type: "go-files", name, version, module, from: goModule, folder },
  ];
}
