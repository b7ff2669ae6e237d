// What has to happen to live objects before the declared ones can be applied.
import pMap from "p-map";
import { refOf, type KubeClient, type ObjectRef } from "../../../lib/kube/client";
import { itemsOf, mergeValues, valueAt } from "../../../lib/model/json";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { DELETING } from "../model/consent";
import { isOwnedBy, ownerOf } from "../model/marks";
import { AT_ONCE, findLive } from "./lookup";
import { deleteExactly, waitUntilGone, type Say } from "./removal";

export interface Preparation {
  ref: ObjectRef;
  /** Any other object of that name is left alone. */
  uid: string;
  /** `replace` deletes it. `release` deletes it but leaves what it controls. `patch` merges `patch` into it. */
  action: "replace" | "release" | "patch";
  /** As JSON, since Pulumi would drop its nulls. */
  patch?: string;
}

/** A claim stays for as long as a pod uses it. Their workloads bring these pods back for the new one. */
async function podsUsing(client: KubeClient, claim: KubeObject): Promise<KubeObject[]> {
  const { name, namespace } = claim.metadata;
  const owner = ownerOf(claim);
  const uses = (volume: unknown): boolean =>
    valueAt(volume, "persistentVolumeClaim", "claimName") === name;
  const comesBack = (pod: KubeObject): boolean =>
    pod.metadata.ownerReferences !== undefined || (owner !== undefined && isOwnedBy(pod, owner));
  const pods = await client.list({ apiVersion: "v1", kind: "Pod", namespace });
  return pods.filter(
    (pod) => comesBack(pod) && itemsOf(valueAt(pod, "spec", "volumes")).some(uses),
  );
}

async function carryOut(
  client: KubeClient,
  { ref, uid, action, patch = "{}" }: Preparation,
  say: Say,
): Promise<void> {
  const live = await findLive(client, ref);
  if (live?.metadata.uid !== uid) return;
  if (action === "patch") {
    await client.patch(
      refOf(live),
      mergeValues(JSON.parse(patch) as Record<string, unknown>, { metadata: { uid } }),
    );
    return;
  }
  const users = live.kind === "PersistentVolumeClaim" ? await podsUsing(client, live) : [];
  for (const object of [live, ...users]) {
    if (action === "release" || object !== live) say(DELETING + describeObject(object));
    await deleteExactly(client, object, { orphan: action === "release" });
  }
  await waitUntilGone(client, [live], say);
}

/** Patches come last, when no controller is left to undo them. */
export async function prepare(
  client: KubeClient,
  preparations: readonly Preparation[],
  say: Say,
): Promise<void> {
  for (const isPatch of [false, true]) {
    const some = preparations.filter(({ action }) => (action === "patch") === isPatch);
    await pMap(some, (each) => carryOut(client, each, say), AT_ONCE);
  }
}
