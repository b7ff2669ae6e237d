import pMap from "p-map";
import { messageOf, ScalebedError } from "../model/errors";
import { groupKind } from "../model/kinds";
import { describeObject } from "../model/kube-object";
import { obstacleOf, WORKLOAD_KINDS, type Obstacle, type Workload } from "../model/readiness";
import { selectorText } from "../model/selectors";
import type { KubeClient, ObjectRef } from "./client";
import { KubeError } from "./errors";
import { explainPods, latestWarnings } from "./pod-trouble";
import { waitUntil } from "./wait";

const MAX_PODS_SHOWN = 10;

export interface WaitTarget extends ObjectRef {
  /** Default: what "ready" means for the kind. */
  condition?: string;
}

export interface Unready extends Obstacle {
  target: WaitTarget;
  live?: Workload;
}

/** Those of the targets that are not ready now. */
export async function findUnready(
  client: KubeClient,
  targets: readonly WaitTarget[],
): Promise<Unready[]> {
  const look = async (target: WaitTarget): Promise<Unready[]> => {
    const live = await client.get<Workload>(target);
    const obstacle = live ? obstacleOf(live, target.condition) : { reason: "does not exist" };
    return obstacle ? [{ ...obstacle, target, live }] : [];
  };
  return (await pMap(targets, look, { concurrency: 8 })).flat();
}

export function describeUnready(unready: readonly Unready[]): string {
  return unready
    .map(
      ({ target, reason }) =>
        `${describeObject({ kind: target.kind, metadata: target })} ${reason}`,
    )
    .join("; ");
}

async function explainWorkload(client: KubeClient, workload: Workload): Promise<string[]> {
  const { name, namespace, uid } = workload.metadata;
  const pods = await explainPods(
    client,
    workload.kind === "Pod"
      ? { namespace, fieldSelector: `metadata.name=${name}` }
      : { namespace, labelSelector: selectorText(workload.spec?.selector ?? {}) },
  );
  const hidden = pods.length - MAX_PODS_SHOWN;
  if (hidden > 0) return [...pods.slice(0, MAX_PODS_SHOWN), `and ${hidden} more pods of ${name}`];
  if (pods.length > 0) return pods;
  // Pods that a quota or a policy refused leave only an event.
  const warning = (await latestWarnings(client, namespace)).get(uid);
  return warning ? [`${describeObject(workload)}: ${warning}`] : [];
}

async function explain(client: KubeClient, unready: readonly Unready[]): Promise<string[]> {
  const workloads = unready.flatMap(({ live }) =>
    live && WORKLOAD_KINDS.includes(groupKind(live)) ? [live] : [],
  );
  return pMap(workloads, (workload) => explainWorkload(client, workload), { concurrency: 4 }).then(
    (lines) => lines.flat(),
    (error: unknown) => [`Its pods could not be read: ${messageOf(error)}`],
  );
}

/**
 * Waits until every target is ready. A time-out, or a Job that fails, is an error that names the
 * pods that are not ready, and why.
 *
 * @param goal Completes "waiting for ...".
 * @param remedy What to do about a Job that failed.
 */
export async function waitForObjects(
  client: KubeClient,
  goal: string,
  targets: readonly WaitTarget[],
  timeoutMs: number,
  remedy = "To run it again, change it; or delete it, and refresh the stack",
): Promise<void> {
  let unready: Unready[] = [];
  const obstacle = async (): Promise<string | undefined> => {
    // Only the stragglers are polled, and then all once more: one may have fallen back meanwhile.
    if (unready.length > 0)
      unready = await findUnready(
        client,
        unready.map(({ target }) => target),
      );
    if (unready.length === 0) unready = await findUnready(client, targets);
    const failed = unready.filter(({ final }) => final);
    if (failed.length === 0) return describeUnready(unready) || undefined;
    throw new ScalebedError(`Stopped waiting for ${goal}: ${describeUnready(failed)}. ${remedy}.`);
  };
  try {
    await waitUntil(goal, obstacle, { timeoutMs, intervalMs: 250 });
  } catch (error) {
    if (!(error instanceof ScalebedError) || error instanceof KubeError) throw error;
    throw new ScalebedError([error.message, ...(await explain(client, unready))].join("\n  "));
  }
}
