import { isDeepStrictEqual } from "node:util";
import { KubeClient, refOf } from "../../lib/kube/client";
import { refuseForeignObjects } from "../../lib/kube/ownership";
import type { Owner } from "../../lib/model/marks";
import { NAMESPACE } from "../../lib/model/namespace";
import { refuseOtherTenants } from "../../lib/model/tenant/rules";
import type { Lifecycle } from "./lifecycle";

export interface NamespaceClaimSpec {
  kubeconfig: string;
  namespaces: string[];
  owner: Owner;
  /** Absent from older state. */
  tenant?: string;
}

/** Fails when a namespace is someone else's, on a cluster that could not be asked while planning. */
export const lifecycle: Lifecycle<NamespaceClaimSpec> = {
  isSame: (old, spec) => isDeepStrictEqual({ ...old, tenant: spec.tenant }, spec),

  async create({ kubeconfig, namespaces, owner, tenant }) {
    const client = new KubeClient(kubeconfig);
    const objects = namespaces.map((name) => ({ ...NAMESPACE, metadata: { name } }));
    await refuseForeignObjects(client, objects, owner);
    if (tenant !== undefined)
      refuseOtherTenants(await Promise.all(objects.map((each) => client.get(refOf(each)))), tenant);
    return {};
  },
};
