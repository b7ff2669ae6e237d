import pMap from "p-map";
import type { Manifest } from "../../../lib/model/kube-object";
import { isOwnedBy, type Owner } from "../model/marks";
import type { KubeClient, ObjectRef } from "../../../lib/kube/client";

/** Those of the objects that exist and are the stack's. */
export async function ownObjects(
  client: KubeClient,
  refs: readonly ObjectRef[],
  owner: Owner,
): Promise<Manifest[]> {
  const found = await pMap(refs, (ref) => client.get<Manifest>(ref), { concurrency: 16 });
  return found.filter((live): live is Manifest => live !== undefined && isOwnedBy(live, owner));
}
