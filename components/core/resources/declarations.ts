// What the update under way declares. The engine checks every declared resource before it deletes
// any, and one plugin process serves it throughout, so by then this is complete. A destroy declares nothing.
import { KubeClient, refOf, type ObjectRef } from "../../../lib/kube/client";
import { groupKind, isNamespace, NAMESPACE } from "../../../lib/model/kinds";
import type { KubeObject } from "../../../lib/model/kube-object";
import { findLive } from "../live/lookup";
import { belongsTo, type StackInstance } from "../model/marks";

export interface Declaration {
  kubeconfig: string;
  /** Tells a standing cluster from every other, whatever the credentials. */
  cluster?: string;
  objects: ObjectRef[];
}

const declarations: Declaration[] = [];
const clients = new Map<string, KubeClient>();

export function noteDeclaration(declaration: Declaration): void {
  declarations.push(declaration);
}

/** A client with this update's credentials for the cluster, since those in state may have expired. */
export function clientFor({ kubeconfig, cluster }: Omit<Declaration, "objects">): KubeClient {
  const current =
    (cluster && declarations.findLast((each) => each.cluster === cluster)?.kubeconfig) ||
    kubeconfig;
  const client = clients.get(current) ?? new KubeClient(current);
  clients.set(current, client);
  return client;
}

/** Whether the update declares this very object, or, if it is a namespace, an object in it. */
export async function isStillDeclared(live: KubeObject): Promise<boolean> {
  const { name, namespace, uid } = live.metadata;
  const isNamesake = (ref: ObjectRef): boolean =>
    ref.name === name &&
    groupKind(ref) === groupKind(live) &&
    (!namespace || !ref.namespace || ref.namespace === namespace);
  for (const declaration of declarations) {
    const isInUse = isNamespace(live) && declaration.objects.some((ref) => ref.namespace === name);
    for (const ref of isInUse ? [refOf(live)] : declaration.objects.filter(isNamesake)) {
      // A stack may have several clusters, and only the uid tells whether this is the same one.
      if ((await findLive(clientFor(declaration), ref))?.metadata.uid === uid) return true;
    }
  }
  return false;
}

/** Those of the namespaces that are the stack's, and that it no longer declares. */
export async function departingNamespaces(
  client: KubeClient,
  names: readonly string[],
  instance: StackInstance,
): Promise<string[]> {
  const departing = async (name: string): Promise<string[]> => {
    const live = await client.get({ ...NAMESPACE, name });
    return live && belongsTo(live, instance) && !(await isStillDeclared(live)) ? [name] : [];
  };
  return (await Promise.all(names.map(departing))).flat();
}
