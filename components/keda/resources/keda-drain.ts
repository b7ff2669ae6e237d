import { CRD } from "../../../lib/model/kinds";
import { withOrigin } from "../../core/host/origin";
import type { Owner } from "../../core/model/marks";
import { clientFor, departingNamespaces, isStillDeclared } from "../../core/resources/declarations";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { drainKedaObjects, refuseWhileOthersUseKeda } from "../live/drain";

export interface KedaDrainSpec {
  kubeconfig: string;
  owner: Owner;
  /** Left out when KEDA itself is about to go: all the stack's namespaces, and nobody else may use it. */
  namespaces?: string[];
}

/** The resource also goes when its component is only renamed, and then there is nothing to drain. */
export const lifecycle: Lifecycle<KedaDrainSpec> = {
  create: () => Promise.resolve({}),

  async delete({ kubeconfig, owner, namespaces }) {
    const client = clientFor({ kubeconfig });
    const instance = withOrigin(owner);
    if (namespaces) {
      await drainKedaObjects(
        client,
        instance,
        await departingNamespaces(client, namespaces, instance),
      );
      return;
    }
    const crd = await client.get({ ...CRD, name: "scaledobjects.keda.sh" });
    if (crd && (await isStillDeclared(crd))) return;
    await refuseWhileOthersUseKeda(client, owner);
    await drainKedaObjects(client, instance);
  },
};
