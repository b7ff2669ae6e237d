import pMap from "p-map";
import { claimantOf } from "../model/claimant";
import { ScalebedError } from "../model/errors";
import { describeObject, type KubeObject } from "../model/kube-object";
import { isOwnedBy, type Owner } from "../model/marks";
import { isAggregationRemnant } from "../model/rbac/aggregation";
import { refOf, type KubeClient } from "./client";

/** Those of the objects that exist and are not the stack's, each with what the cluster has. */
export async function foreignObjects<T extends KubeObject>(
  client: KubeClient,
  objects: readonly T[],
  owner: Owner,
): Promise<Map<T, KubeObject>> {
  const look = async (object: T): Promise<[T, KubeObject][]> => {
    const live = await client.get(refOf(object));
    return !live || isOwnedBy(live, owner) || isAggregationRemnant(live, object)
      ? []
      : [[object, live]];
  };
  return new Map((await pMap(objects, look, { concurrency: 16 })).flat());
}

/**
 * Refuses objects that exist and are not the stack's, naming each one's owner. What a killed run
 * left carries the stack's marks, and passes.
 *
 * @param remedy What the user can do about it.
 */
export async function refuseForeignObjects(
  client: KubeClient,
  objects: readonly KubeObject[],
  owner: Owner,
  remedy = "Choose another name, or have the owner remove it.",
): Promise<void> {
  const conflicts = [...(await foreignObjects(client, objects, owner)).values()].map(
    (live) => `${describeObject(live)} already exists, and belongs to ${claimantOf(live)}.`,
  );
  if (conflicts.length > 0) throw new ScalebedError([...conflicts, remedy].join("\n"));
}
