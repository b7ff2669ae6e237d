import { isDeepStrictEqual } from "node:util";
import { withDependents } from "../../../core/resources/host-cluster";
import { createKindCluster, type KindClusterSpec, type RunningKindCluster } from "../host/create";
import { damageTo } from "../host/health";
import { removeKindCluster } from "../host/remove";

export const lifecycle = withDependents<KindClusterSpec, RunningKindCluster>({
  // kind can change nothing in a cluster that exists.
  replaceOn: [
    "folder",
    "name",
    "kubernetesVersion",
    "nodeImage",
    "featureGates",
    "kubeadmPatches",
    "workers",
  ],

  // Early loads mean nothing once the cluster is there.
  isSame: (old, spec) => isDeepStrictEqual({ ...old, earlyLoads: spec.earlyLoads }, spec),

  create: createKindCluster,

  async inspect({ workers }, cluster) {
    const description = await damageTo(cluster, workers);
    return description === undefined ? undefined : { description, replace: true };
  },

  delete: (_spec, { handle }) => removeKindCluster(handle),
});
