import { HPA } from "../../../lib/model/scalers";
import { withOrigin } from "../../core/host/origin";
import type { Owner } from "../../core/model/marks";
import { lifecycle as inventory } from "../../core/resources/inventory";
import type { Lifecycle } from "../../core/resources/lifecycle";

interface HpaRemovalSpec {
  kubeconfig: string;
  owner: Owner;
  name: string;
  namespace?: string;
}

/** Only state of format 1 has this. It is the inventory of one HPA. */
export const lifecycle: Lifecycle<HpaRemovalSpec> = {
  create: () => Promise.resolve({}),

  async delete({ kubeconfig, owner, name, namespace }) {
    const instance = withOrigin(owner);
    const objects = [{ ...HPA, name, namespace }];
    await inventory.delete?.({ kubeconfig, instance, objects, preparations: [] }, {});
  },
};
