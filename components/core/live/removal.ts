// Deleting particular objects, and waiting until they are gone.
import pMap from "p-map";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { waitUntil } from "../../../lib/kube/wait";
import { isNamespace } from "../../../lib/model/kinds";
import {
  describeObject,
  type ConditionedObject,
  type KubeObject,
} from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";
import { contentsOf } from "./contents";
import { AT_ONCE } from "./lookup";

export type Say = (line: string) => void;

const PATIENCE_MS = 300_000;

/** An empty namespace takes about 6 s to go, and one with pods twice that. */
const FIRST_REPORT_MS = 15_000;
const REPORT_EVERY_MS = 30_000;

function heldBy(object: KubeObject): string {
  const { finalizers = [] } = object.metadata;
  const reason =
    finalizers.length > 0
      ? `has the finalizer ${finalizers.join(" and ")}`
      : "is still terminating";
  return `${describeObject(object)} ${reason}`;
}

/** Why a deleted object is still there. For a namespace, that is what it still holds. */
async function whatHolds(client: KubeClient, live: ConditionedObject): Promise<string[]> {
  if (!isNamespace(live)) return [heldBy(live)];
  const contents = await contentsOf(client, live.metadata.name).catch(() => []);
  if (contents.length > 0) return contents.map(heldBy);
  const failures = live.status?.conditions?.filter(({ status }) => status === "True") ?? [];
  return [heldBy(live), ...failures.flatMap(({ message }) => message ?? [])];
}

/** Waits for objects that have been deleted, and says now and then what holds them up. */
export async function waitUntilGone(
  client: KubeClient,
  objects: readonly KubeObject[],
  say: Say,
  timeoutMs = PATIENCE_MS,
): Promise<void> {
  const began = Date.now();
  const goal = `${someOf(objects.map(describeObject), 3)} to go`;
  let left = objects;
  let nextReport = FIRST_REPORT_MS;
  const obstacle = async (): Promise<string | undefined> => {
    const live = await pMap(left, (object) => client.get(refOf(object)), AT_ONCE);
    left = live.flatMap((now, index) =>
      now && now.metadata.uid === left[index]?.metadata.uid ? now : [],
    );
    if (left.length === 0) return undefined;
    const waited = Date.now() - began;
    if (waited < Math.min(nextReport, timeoutMs - 1000)) return someOf(left.map(heldBy));
    nextReport += REPORT_EVERY_MS;
    const holders = someOf((await pMap(left, (each) => whatHolds(client, each), AT_ONCE)).flat());
    say(`Waiting for ${goal}: ${holders}.`);
    return `${holders}. Start the controller that removes such a finalizer, or remove it with kubectl edit.`;
  };
  await waitUntil(goal, obstacle, { timeoutMs });
}

/** Starts to delete that very object. Another one that has its name by now is left alone. */
export async function deleteExactly(
  client: KubeClient,
  live: KubeObject,
  { orphan = false } = {},
): Promise<void> {
  await client.delete(refOf(live), live.metadata.uid, { orphan }).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
}
