import { wasDestroyed } from "../host/destroyed-clusters";
import { anotherCluster, requireIdentity } from "../live/cluster-identity";
import type { Lifecycle } from "./lifecycle";

export interface ClusterIdentitySpec {
  kubeconfig: string;
  server: string;
  identity: string;
}

/** Remembers which cluster a stack is on. It changes nothing there. */
export const lifecycle: Lifecycle<ClusterIdentitySpec> = {
  create: () => Promise.resolve({}),

  admit({ server, identity }, old) {
    if (identity !== old.identity && !wasDestroyed(old.kubeconfig))
      throw anotherCluster(server, identity, old.identity);
  },

  async inspect({ kubeconfig, identity }) {
    const { KubeClient } = await import("../../../lib/kube/client");
    await requireIdentity(new KubeClient(kubeconfig), identity);
    return undefined;
  },
};
