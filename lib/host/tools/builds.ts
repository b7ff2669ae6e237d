// What is compiled from the Go modules in `tools/go` when it cannot be downloaded.
import { KEDA_MODULE_VERSION, VERSIONS } from "../../model/versions";
import type { GoBuild, GoSource } from "./sources";

/** The newest Kubernetes provider that is published as a Go module. Its SDK is newer. */
export const BUILT_PROVIDER_VERSION = "4.24.1";

export const KEDA_MODULE = "github.com/kedacore/keda/v2";

/** Moves the folder of Kueue's visibility server out of the root, where only a container may write. */
export const VISIBILITY_STAMP = {
  variable: "sigs.k8s.io/kueue/pkg/visibility.certDir",
  folder: "scalebed-visibility",
};

function built(
  name: string,
  version: string,
  estimateSeconds: number,
  ...builds: GoBuild[]
): GoSource {
  return { type: "go", name, version, estimateSeconds, builds };
}

export const BUILDS = {
  pulumi: built(
    "pulumi",
    VERSIONS.pulumi,
    300,
    {
      module: "shared",
      programs: { pulumi: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi" },
      stamps: {
        "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": `v${VERSIONS.pulumi}`,
      },
    },
    {
      module: "pulumi-language-nodejs",
      programs: {
        "pulumi-nodejs-host": "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
      },
      scripts: ["pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"],
    },
  ),

  provider: built("pulumi-resource-kubernetes", BUILT_PROVIDER_VERSION, 180, {
    module: "pulumi-kubernetes",
    programs: { "pulumi-resource-kubernetes": "." },
    stamps: {
      "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version": BUILT_PROVIDER_VERSION,
    },
    patch: {
      dependency: "github.com/pulumi/pulumi-kubernetes/sdk/v4",
      replaces: "go/kubernetes/yaml/v2/kinds.go",
      file: "_kinds.go",
    },
  }),

  etcd: built("etcd", VERSIONS.etcd, 25, {
    module: "shared",
    programs: { etcd: "go.etcd.io/etcd/server/v3" },
  }),

  kwok: built("kwok", VERSIONS.kwok, 15, {
    module: "shared",
    programs: { kwok: "sigs.k8s.io/kwok/cmd/kwok" },
  }),

  keda: built("keda", KEDA_MODULE_VERSION, 190, {
    module: "shared",
    programs: {
      "keda-operator": `${KEDA_MODULE}/cmd/operator`,
      "keda-adapter": `${KEDA_MODULE}/cmd/adapter`,
      "keda-webhooks": `${KEDA_MODULE}/cmd/webhooks`,
    },
    stamps: { [`${KEDA_MODULE}/version.Version`]: KEDA_MODULE_VERSION },
  }),

  kueue: built("kueue", VERSIONS.kueue, 200, {
    module: "kueue",
    programs: { kueue: "sigs.k8s.io/kueue/cmd/kueue" },
    stamps: {
      "sigs.k8s.io/kueue/pkg/version.GitVersion": `v${VERSIONS.kueue}`,
      [VISIBILITY_STAMP.variable]: VISIBILITY_STAMP.folder,
    },
  }),

  "metrics-server": built("metrics-server", VERSIONS.metricsServer, 30, {
    module: "metrics-server",
    programs: { "metrics-server": "sigs.k8s.io/metrics-server/cmd/metrics-server" },
  }),

  flagger: built("flagger", VERSIONS.flagger, 140, {
    module: "flagger",
    programs: { flagger: "github.com/fluxcd/flagger/cmd/flagger" },
  }),
};
