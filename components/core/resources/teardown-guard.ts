import { withOrigin } from "../host/origin";
import type { Owner } from "../model/marks";
import type { Lifecycle } from "./lifecycle";

export interface TeardownGuardSpec {
  kubeconfig: string;
  owner: Owner;
  /** Set for a cluster that outlives the stack. */
  identity?: string;
  onThisMachine: boolean;
}

export const lifecycle: Lifecycle<TeardownGuardSpec> = {
  create: () => Promise.resolve({}),

  async delete({ kubeconfig, owner, identity, onThisMachine }) {
    const { hasDeadStore } = await import("../host/dead-cluster");
    if (onThisMachine && (await hasDeadStore(owner.stack, kubeconfig))) return;
    const { fateOfHolder: fateOf } = await import("../host/holders");
    const { KubeClient } = await import("../../../lib/kube/client");
    const { clearToDestroyCluster, clearToLeaveCluster, IGNORE_DEPENDENTS } =
      await import("../live/teardown");
    const client = new KubeClient(kubeconfig);
    const ignoreDependents = /^(true|1)$/i.test(process.env[IGNORE_DEPENDENTS] ?? "");
    await (identity === undefined
      ? clearToDestroyCluster(client, { owner, ignoreDependents, fateOf, onThisMachine })
      : clearToLeaveCluster(client, {
          owner,
          ignoreDependents,
          fateOf,
          identity,
          origin: withOrigin(owner).origin,
        }));
  },
};
