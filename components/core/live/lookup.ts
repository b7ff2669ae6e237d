// Finding an object by its identity: its group, kind, namespace and name, in whatever API version.
import pMap from "p-map";
import { absent, type KubeClient, type ObjectRef } from "../../../lib/kube/client";
import { groupOf, type KubeObject, type Manifest } from "../../../lib/model/kube-object";
import { isOwnedBy, type Owner } from "../model/marks";

/** Enough requests at once to hide a distant cluster's latency. */
export const AT_ONCE = { concurrency: 16 };

/** The versions of the object's group, which matter once its own is not served yet, or no longer. */
async function otherVersions(client: KubeClient, { apiVersion }: ObjectRef): Promise<string[]> {
  const group = groupOf(apiVersion);
  const found =
    group &&
    (await client.connection
      .json<{ versions: { groupVersion: string }[] }>("GET", `/apis/${group}`)
      .catch(absent));
  return found ? found.versions.map(({ groupVersion }) => groupVersion) : [];
}

/** The reference as the cluster serves it now. Undefined when it does not serve the kind at all. */
async function served(client: KubeClient, ref: ObjectRef): Promise<ObjectRef | undefined> {
  // As for kubectl and Pulumi, an object that names no namespace is in the kubeconfig's.
  const namespace = ref.namespace || client.connection.namespace;
  if (await client.resourceFor(ref)) return { ...ref, namespace };
  for (const apiVersion of await otherVersions(client, ref)) {
    if (await client.resourceFor({ ...ref, apiVersion })) return { ...ref, apiVersion, namespace };
  }
  return undefined;
}

/** Undefined only when the cluster says that there is no such object. */
export async function findLive(
  client: KubeClient,
  ref: ObjectRef,
): Promise<KubeObject | undefined> {
  const found = await served(client, ref);
  return found && client.get(found);
}

/** Those of the objects that exist and are the stack's. */
export async function ownObjects(
  client: KubeClient,
  refs: readonly ObjectRef[],
  owner: Owner,
): Promise<Manifest[]> {
  const found = await pMap(refs, (ref) => client.get<Manifest>(ref), { concurrency: 16 });
  return found.filter((live): live is Manifest => live !== undefined && isOwnedBy(live, owner));
}
