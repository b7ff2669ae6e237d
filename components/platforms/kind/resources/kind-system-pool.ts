import { KubeClient } from "../../../../lib/kube/client";
import type { Taint } from "../../../../lib/model/taints";
import type { Lifecycle } from "../../../core/resources/lifecycle";
import { changeTaints } from "../../../pools/live";
import { SYSTEM_TAINT } from "../../../pools/model";

export interface KindSystemPoolSpec {
  kubeconfig: string;
  node: string;
  taints: Taint[];
}

/** The control plane's taints follow the declared pools, so they are not part of the cluster's resource. */
export const lifecycle: Lifecycle<KindSystemPoolSpec> = {
  async create({ kubeconfig, node, taints }) {
    await changeTaints(new KubeClient(kubeconfig), node, { add: taints, remove: [SYSTEM_TAINT] });
    return {};
  },
};
