import { KubeClient } from "../../../../lib/kube/client";
import type { Lifecycle } from "../../../core/resources/lifecycle";
import { settlePool, type PoolBounds } from "../live/pool-readiness";

export interface MachinePoolsReadySpec {
  kubeconfig: string;
  pools: PoolBounds[];
  /** The MachineSets' uids: one that was made anew is waited for anew. */
  uids: string[];
}

/** There is no `inspect`: how many machines a pool has is never drift. */
export const lifecycle: Lifecycle<MachinePoolsReadySpec> = {
  async create({ kubeconfig, pools }) {
    const client = new KubeClient(kubeconfig);
    await Promise.all(pools.map((pool) => settlePool(client, pool)));
    return {};
  },
};
