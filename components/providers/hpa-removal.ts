import { withOrigin } from "../../lib/host/origin";
import type { Owner } from "../../lib/model/marks";
import { HPA } from "../../lib/model/scaled-objects";
import { lifecycle as inventory } from "./inventory";
import type { Lifecycle } from "./lifecycle";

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
