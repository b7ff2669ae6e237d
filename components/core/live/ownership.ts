// Which existing objects a stack may adopt.
import pMap from "p-map";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { isNamespace, NAMESPACE } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { isAggregationRemnant } from "../../../lib/model/rbac/aggregation";
import { someOf } from "../../../lib/model/text";
import { isSwitchedOn, TAKE_OVER } from "../model/consent";
import {
  belongsTo,
  claimantOf,
  describeOwner,
  isOwnedBy,
  Mark,
  originOfObject,
  ownerSelector,
  type Owner,
  type StackInstance,
} from "../model/marks";
import { AT_ONCE, findLive } from "./lookup";
import { abandonedOrigins } from "./run-lease";

/** A declared object, and the one that the cluster has under its name. */
export type Collision<T extends KubeObject = KubeObject> = [declared: T, live: KubeObject];

async function collisions<T extends KubeObject>(
  client: KubeClient,
  objects: readonly T[],
): Promise<Collision<T>[]> {
  const look = async (object: T): Promise<Collision<T>[]> => {
    const live = await findLive(client, refOf(object));
    return live ? [[object, live]] : [];
  };
  return (await pMap(objects, look, AT_ONCE)).flat();
}

function isForeign([declared, live]: Collision, owner: Owner): boolean {
  return !isOwnedBy(live, owner) && !isAggregationRemnant(live, declared);
}

/** Those of the objects that exist and are not the stack's, each with what the cluster has. */
export async function foreignObjects<T extends KubeObject>(
  client: KubeClient,
  objects: readonly T[],
  owner: Owner,
): Promise<Map<T, KubeObject>> {
  return new Map((await collisions(client, objects)).filter((each) => isForeign(each, owner)));
}

/** Of the objects that a stack of our name wrote from other state, those whose stack is still alive. */
async function stillClaimed(
  client: KubeClient,
  objects: KubeObject[],
  instance: StackInstance,
): Promise<KubeObject[]> {
  if (objects.length === 0 || isSwitchedOn(TAKE_OVER)) return [];
  const [abandoned, labelled] = await Promise.all([
    abandonedOrigins(client, instance),
    client.list({ ...NAMESPACE, labelSelector: ownerSelector(instance) }),
  ]);
  const namespaces = Map.groupBy(
    labelled.filter((each) => isOwnedBy(each, instance)),
    originOfObject,
  );
  const hasExpired = ({ metadata }: KubeObject): boolean =>
    Date.parse(metadata.annotations?.[Mark.expiresAt] ?? "") <= Date.now();
  return objects.filter((object) => {
    const origin = originOfObject(object) ?? "";
    if (abandoned.includes(origin)) return false;
    const theirs = namespaces.get(origin);
    if (theirs) return !theirs.every(hasExpired);
    // Its namespaces have passed to us already, or are gone and have left this behind.
    return !namespaces.has(instance.origin) && !object.metadata.ownerReferences?.some(isNamespace);
  });
}

/**
 * Refuses objects that the stack may not adopt, naming each one's owner. What a killed run left carries
 * the stack's ownership labels, and passes.
 *
 * @param owner With an origin, a stack of the same name whose state is elsewhere counts as another.
 * @param remedy What the user can do about it.
 */
export async function refuseAdoption(
  client: KubeClient,
  found: readonly Collision[],
  owner: Owner | StackInstance,
  remedy = "Choose another name, or have the owner remove it.",
): Promise<void> {
  const conflicts = found
    .filter((each) => isForeign(each, owner))
    .map(
      ([, live]) => `${describeObject(live)} already exists, and belongs to ${claimantOf(live)}.`,
    );
  if (conflicts.length > 0) throw new ScalebedError([...conflicts, remedy].join("\n"));
  if (!("origin" in owner)) return;
  const twins = found
    .map(([, live]) => live)
    .filter((live) => isOwnedBy(live, owner) && !belongsTo(live, owner));
  const claimed = await stillClaimed(client, twins, owner);
  if (claimed.length === 0) return;
  throw new ScalebedError(
    `The stack ${describeOwner(owner)} is already up on this cluster from another backend or home folder, and has not expired. ` +
      `It owns ${someOf(claimed.map(describeObject), 5)}.\n` +
      `Take it down from there. If its state is lost, adopt its objects with: scalebed up ${owner.stack} --take-over (under plain Pulumi, set ${TAKE_OVER}=true)`,
  );
}

/** The same for objects that have not been looked up yet. */
export async function refuseForeignObjects(
  client: KubeClient,
  objects: readonly KubeObject[],
  owner: Owner | StackInstance,
  remedy?: string,
): Promise<void> {
  await refuseAdoption(client, await collisions(client, objects), owner, remedy);
}
