import { KubeClient } from "../../lib/kube/client";
import { refuseForeignObjects } from "../../lib/kube/ownership";
import type { Owner } from "../../lib/model/marks";
import { NAMESPACE } from "../../lib/model/namespace";
import type { Lifecycle } from "./lifecycle";

export interface NamespaceClaimSpec {
  kubeconfig: string;
  namespaces: string[];
  owner: Owner;
}

/** Fails when a namespace is someone else's, on a cluster that could not be asked while planning. */
export const lifecycle: Lifecycle<NamespaceClaimSpec> = {
  async create({ kubeconfig, namespaces, owner }) {
    const objects = namespaces.map((name) => ({ ...NAMESPACE, metadata: { name } }));
    await refuseForeignObjects(new KubeClient(kubeconfig), objects, owner);
    return {};
  },
};
