import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { waitForObjects } from "../../../lib/kube/readiness";
import { waitUntil } from "../../../lib/kube/wait";
import { isRecord } from "../../../lib/model/json";
import { describeObject, type KubeObject, type Manifest } from "../../../lib/model/kube-object";
import { refuseForeignObjects } from "../../core/live/ownership";
import { isOwnedBy, type Owner } from "../../core/model/marks";
import { isDeletedOn, isTask } from "../model/hooks";
import { waitForTask } from "../model/waits";

export interface HookRun {
  client: KubeClient;
  owner: Owner;
  /** Completes "waiting for ...". */
  goal: string;
  timeoutMs: number;
}

/** Deletes that incarnation of an object, and returns when its name is free. */
async function remove({ client, goal, timeoutMs }: HookRun, live: KubeObject): Promise<void> {
  const { uid } = live.metadata;
  await client.delete(refOf(live), uid);
  const obstacle = async (): Promise<string | undefined> =>
    (await client.get(refOf(live)))?.metadata.uid === uid
      ? `${describeObject(live)} is still being deleted`
      : undefined;
  await waitUntil(goal, obstacle, { timeoutMs });
}

/** A CRD or a namespace's default service account may be only a moment old. */
async function create({ client, goal, timeoutMs }: HookRun, hook: Manifest): Promise<KubeObject> {
  let created: KubeObject = hook;
  const obstacle = async (): Promise<string | undefined> => {
    try {
      created = await client.create(hook);
      return undefined;
    } catch (error) {
      if (hasStatus(error, 403, 404) && /not found|has no/.test(error.message))
        return error.message;
      throw error;
    }
  };
  await waitUntil(goal, obstacle, { timeoutMs: Math.min(timeoutMs, 10_000) });
  return created;
}

async function runHook(run: HookRun, hook: Manifest): Promise<KubeObject> {
  const { client, owner, goal, timeoutMs } = run;
  const earlier = await client.get(refOf(hook));
  if (earlier && isOwnedBy(earlier, owner)) await remove(run, earlier);
  if (!isTask(hook) || !isRecord(hook.spec)) return create(run, hook);
  // A Job that removed itself could be gone before we saw how it ended.
  const { ttlSecondsAfterFinished, ...spec } = hook.spec;
  const live = await create(run, { ...hook, spec });
  try {
    const remedy = "The next update runs it again";
    await waitForObjects(client, goal, [waitForTask(hook)], timeoutMs, remedy);
  } catch (error) {
    if (isDeletedOn(hook, "failed")) await remove(run, live);
    throw error;
  }
  if (typeof ttlSecondsAfterFinished === "number" && !isDeletedOn(hook, "succeeded"))
    await client.patch(refOf(live), { spec: { ttlSecondsAfterFinished } });
  return live;
}

/** Runs hooks as Helm does: one at a time, each created anew, and deleted as its policy says. */
export async function runHooks(run: HookRun, hooks: readonly Manifest[]): Promise<void> {
  await refuseForeignObjects(run.client, hooks, run.owner);
  const spent: KubeObject[] = [];
  for (const hook of hooks) {
    const live = await runHook(run, hook);
    if (isDeletedOn(hook, "succeeded")) spent.unshift(live);
  }
  for (const live of spent) await remove(run, live);
}
