import { readFileSync } from "node:fs";
import path from "node:path";
import { packageRoot } from "../folders";

/** Programs built from one pinned Go module, which lives in `tools/go/<module>`. */
export interface GoBuild {
  module: string;
  /** Each program's name, and the Go package that it is built from. */
  programs: Record<string, string>;
  /** Variables that the linker sets, for programs that report their version. */
  stamps?: Record<string, string>;
  /** Scripts in the module's folder that go beside the programs. */
  scripts?: string[];
  /** Cold, on two cores. */
  estimateSeconds: number;
}

export interface CondaSource {
  type: "conda";
  package: string;
  version: string;
}

export interface GoSource {
  type: "go";
  name: string;
  builds: GoBuild[];
}

/** A folder of the dependency `from` of `tools/go/<module>`. Nothing is compiled for it. */
export interface GoFiles {
  type: "go-files";
  module: string;
  from: string;
  folder: string;
}

export type Source = CondaSource | GoSource | GoFiles;

export interface Tool {
  source: Source;
  /** How to tell whether a copy on PATH will do. Without it, only our own is used. */
  onPath?: { versionArgs: string[]; range: string };
}

type CondaPins = Record<
  "go-nocgo" | "etcd" | "kubernetes-helm" | "kubernetes-kind" | "actionlint",
  string
> & { kubernetes: Record<string, string> };

const pins = JSON.parse(
  readFileSync(path.join(packageRoot(), "tools", "conda.json"), "utf8"),
) as CondaPins;

/** The Kubernetes minors whose programs can be installed, oldest first. */
export const INSTALLABLE_KUBERNETES = Object.keys(pins.kubernetes);

/** The version of the Kubernetes provider that is built for a machine with no Pulumi of its own. */
export const BUILT_PROVIDER_VERSION = "4.24.1";

const KEDA = "github.com/kedacore/keda/v2";

const pulumi: Source = {
  type: "go",
  name: "pulumi",
  builds: [
    {
      module: "pulumi",
      programs: { pulumi: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi" },
      stamps: { "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": "v3.277.0" },
      estimateSeconds: 360,
    },
    {
      module: "pulumi-language-nodejs",
      programs: {
        "pulumi-nodejs-host": "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
      },
      scripts: ["pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"],
      estimateSeconds: 50,
    },
    {
      module: "pulumi-kubernetes",
      programs: { "pulumi-resource-kubernetes": "." },
      stamps: {
        "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version":
          BUILT_PROVIDER_VERSION,
      },
      estimateSeconds: 490,
    },
  ],
};

const goSource = (build: GoBuild): Source => ({ type: "go", name: build.module, builds: [build] });

const keda = goSource({
  module: "keda",
  programs: {
    "keda-operator": `${KEDA}/cmd/operator`,
    "keda-adapter": `${KEDA}/cmd/adapter`,
    "keda-webhooks": `${KEDA}/cmd/webhooks`,
  },
  stamps: { [`${KEDA}/version.Version`]: "2.19.0" },
  estimateSeconds: 380,
});

const kwok = goSource({
  module: "kwok",
  programs: { kwok: "sigs.k8s.io/kwok/cmd/kwok" },
  estimateSeconds: 110,
});

/**
 * With an etcd before 3.4.31, such as conda-forge's, the API server cannot answer a list from its cache.
 * kwok lists the pods of each new node, so a pool's growth would take quadratic time.
 */
const recentEtcd: Tool = {
  source: goSource({
    module: "etcd",
    programs: { etcd: "go.etcd.io/etcd/server/v3" },
    estimateSeconds: 70,
  }),
  onPath: { versionArgs: ["--version"], range: "~3.4.31 || ^3.5.13" },
};

const kueue = goSource({
  module: "kueue",
  programs: { kueue: "sigs.k8s.io/kueue/cmd/kueue" },
  stamps: { "sigs.k8s.io/kueue/pkg/version.GitVersion": "v0.17.0" },
  estimateSeconds: 200,
});

const flagger = goSource({
  module: "flagger",
  programs: { flagger: "github.com/fluxcd/flagger/cmd/flagger" },
  estimateSeconds: 140,
});

/** CRDs of a framework that Kueue queues, at the version that Kueue is built against. */
function frameworkCrds(from: string, folder: string): GoFiles {
  return { type: "go-files", module: "kueue", from, folder };
}

export const MODULE_FILES = {
  keda: { type: "go-files", module: "keda", from: KEDA, folder: "config" },
  kwok: { type: "go-files", module: "kwok", from: "sigs.k8s.io/kwok", folder: "kustomize/stage" },
  kueue: { type: "go-files", module: "kueue", from: "sigs.k8s.io/kueue", folder: "config" },
  flagger: {
    type: "go-files",
    module: "flagger",
    from: "github.com/fluxcd/flagger",
    folder: "artifacts/flagger",
  },
  jobset: frameworkCrds("sigs.k8s.io/jobset", "config/components/crd/bases"),
  lws: frameworkCrds("sigs.k8s.io/lws", "config/crd/bases"),
  appwrapper: frameworkCrds("github.com/project-codeflare/appwrapper", "config/crd/bases"),
  kuberay: frameworkCrds("github.com/ray-project/kuberay/ray-operator", "config/crd/bases"),
  "mpi-operator": frameworkCrds("github.com/kubeflow/mpi-operator", "manifests/base"),
  "training-operator": frameworkCrds(
    "github.com/kubeflow/training-operator",
    "manifests/base/crds",
  ),
  trainer: frameworkCrds("github.com/kubeflow/trainer/v2", "manifests/base/crds"),
} satisfies Record<string, GoFiles>;

function conda(name: Exclude<keyof CondaPins, "kubernetes">): Source {
  return { type: "conda", package: name, version: pins[name] };
}

function kubernetes(name: string, minor: string): Source {
  return { type: "conda", package: name, version: pins.kubernetes[minor] ?? minor };
}

const accept = (range: string, ...versionArgs: string[]): Tool["onPath"] => ({
  range,
  versionArgs,
});

export type Program =
  | "pulumi"
  | "go"
  | "etcd"
  | "kube-apiserver"
  | "kube-controller-manager"
  | "kube-scheduler"
  | "kubectl"
  | "helm"
  | "kind"
  | "actionlint"
  | "kwok"
  | "keda-operator"
  | "keda-adapter"
  | "keda-webhooks"
  | "kueue"
  | "flagger";

function catalogue(minor: string): Record<Program, Tool> {
  const server: Tool = {
    source: kubernetes("kubernetes-server", minor),
    onPath: accept(`${minor}.x`, "--version"),
  };
  return {
    pulumi: { source: pulumi, onPath: accept("^3.200.0", "version") },
    // From 1.21 on, Go fetches whatever newer toolchain a module asks for.
    go: { source: conda("go-nocgo"), onPath: accept(">=1.21.0", "version") },
    etcd: { source: conda("etcd"), onPath: accept("^3.4.16", "--version") },
    "kube-apiserver": server,
    "kube-controller-manager": server,
    "kube-scheduler": server,
    kubectl: {
      source: kubernetes("kubernetes-client", minor),
      onPath: accept(">=1.30.0", "version", "--client"),
    },
    helm: { source: conda("kubernetes-helm"), onPath: accept(">=3.14.0", "version", "--short") },
    kind: { source: conda("kubernetes-kind"), onPath: accept(">=0.31.0", "version") },
    actionlint: { source: conda("actionlint"), onPath: accept("^1.7.0", "-version") },
    kwok: { source: kwok, onPath: accept("0.8.x", "--version") },
    "keda-operator": { source: keda },
    "keda-adapter": { source: keda },
    "keda-webhooks": { source: keda },
    kueue: { source: kueue },
    flagger: { source: flagger },
  };
}

/** The etcd for a cluster with nodes. Plain `"etcd"` is older, and needs no compiling. */
export const RECENT_ETCD = { program: "etcd", recent: true } as const;

/** A program that a stack needs. Kubernetes' own programs may name their minor version. */
export type ToolRequest =
  Program | typeof RECENT_ETCD | { program: Program; kubernetesVersion: string };

export function toolFor(request: ToolRequest): Tool & { program: Program } {
  if (typeof request === "string") {
    return toolFor({ program: request, kubernetesVersion: INSTALLABLE_KUBERNETES.at(-1) ?? "" });
  }
  const { program } = request;
  const tool = "recent" in request ? recentEtcd : catalogue(request.kubernetesVersion)[program];
  return { program, ...tool };
}
