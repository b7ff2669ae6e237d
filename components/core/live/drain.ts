// Letting controllers finish with what a test suite left, before they are removed themselves.
import type { KubeClient } from "../../../lib/kube/client";
import type { KubeObject } from "../../../lib/model/kube-object";
import { isOwnedBy, type Owner } from "../model/marks";
import { contentsOf } from "./contents";
import { deleteExactly, waitUntilGone, type Say } from "./removal";

/** Kubernetes' own controllers see to these, and they outlive any release. */
const KUBERNETES_FINALIZER = /^(orphan|foregroundDeletion|([\w.]+\.)?kubernetes\.io\/.*)$/;

/**
 * Deletes the objects in a namespace that wait for some controller's finalizer, each together with
 * whatever would create it again. The stack's own objects are left for their turn.
 */
export async function drainNamespace(
  client: KubeClient,
  namespace: string,
  owner: Owner,
  say: Say,
): Promise<void> {
  const contents = await contentsOf(client, namespace);
  const byUid = new Map(contents.map((object) => [object.metadata.uid, object]));
  const rootOf = (object: KubeObject, seen: KubeObject[] = []): KubeObject => {
    const parent = object.metadata.ownerReferences?.map(({ uid }) => byUid.get(uid)).find(Boolean);
    return parent && !seen.includes(parent) ? rootOf(parent, [...seen, object]) : object;
  };
  const held = contents.filter(
    (object) =>
      object.metadata.finalizers?.some((name) => !KUBERNETES_FINALIZER.test(name)) &&
      !isOwnedBy(rootOf(object), owner),
  );
  for (const object of new Set([...held.map((each) => rootOf(each)), ...held]))
    await deleteExactly(client, object);
  await waitUntilGone(client, held, say);
}
