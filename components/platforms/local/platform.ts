import { z } from "zod";
import { INSTALLABLE_KUBERNETES, RECENT_ETCD } from "../../../lib/host/tools/catalogue";
import { KEDA_MODULE_VERSION } from "../../keda/model/versions";
import { emulatedClusterKeys } from "../../pools/cluster-schema";
import { section } from "../../core/schema";
import type { Platform } from "../../core/platform";

export const localSection = section({
  platform: z.literal("local").describe("Loopback processes: no Docker, and pods execute nothing."),
  ...emulatedClusterKeys,
});

export const local: Platform<z.output<typeof localSection>> = {
  createsCluster: true,
  outlivesMachine: false,
  addonsOnHost: true,
  keda: { version: KEDA_MODULE_VERSION, source: "module" },

  faults: ({ kubernetesVersion }) =>
    INSTALLABLE_KUBERNETES.includes(kubernetesVersion)
      ? []
      : [
          {
            path: ["kubernetesVersion"],
            message: `local has no Kubernetes ${kubernetesVersion}. Use one of ${INSTALLABLE_KUBERNETES.join(", ")}.`,
          },
        ],

  tools: ({ kubernetesVersion }) => [
    RECENT_ETCD,
    { program: "kube-apiserver", kubernetesVersion },
    { program: "kube-controller-manager", kubernetesVersion },
    { program: "kube-scheduler", kubernetesVersion },
    "kwok",
    { manifests: "kwok" },
  ],

  async plan(name, args) {
    const { LocalCluster } = await import(".");
    return { profile: LocalCluster.profile(args), declare: () => new LocalCluster(name, args) };
  },

  async headStart(name, args, owner) {
    const { giveHeadStart } = await import("./host/head-start");
    const { controlPlaneSpecOf } = await import("./host/spec");
    return giveHeadStart(controlPlaneSpecOf(owner, name, args));
  },
};
