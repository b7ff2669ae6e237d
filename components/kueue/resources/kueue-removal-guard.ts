import { KubeClient, type Kind } from "../../../lib/kube/client";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { refuseWhileKueueIsUsed } from "../live/drain";

export interface KueueRemovalGuardSpec {
  kubeconfig: string;
  /** The kinds whose CRDs go with Kueue. */
  kinds: Kind[];
}

/** Does nothing until it is deleted. Then it keeps Kueue running while it still has work. */
export const lifecycle: Lifecycle<KueueRemovalGuardSpec> = {
  create: () => Promise.resolve({}),
  delete: ({ kubeconfig, kinds }) => refuseWhileKueueIsUsed(new KubeClient(kubeconfig), kinds),
};
