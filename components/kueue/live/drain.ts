// Removal in an order that ends: Kueue's finalizers come off only while it runs.
import { refOf, type Kind, type KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { ScalebedError } from "../../../lib/model/errors";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";
import { ORIGIN_LABEL } from "../model/link";
import { CLUSTER_QUEUE } from "../model/queues";
import { KUEUE_API } from "../model/settings";

const TIMEOUT_MS = 180_000;
const HOLD = "HoldAndDrain";

/** What one manager has sent to a worker. */
export interface Dispatched {
  origin: string;
  kinds: Kind[];
}

interface ClusterQueue extends KubeObject {
  spec: { stopPolicy?: string };
  status?: { reservingWorkloads?: number };
}

async function listAll(
  client: KubeClient,
  kinds: readonly Kind[],
  labelSelector?: string,
): Promise<KubeObject[]> {
  return (await Promise.all(kinds.map((kind) => client.list({ ...kind, labelSelector })))).flat();
}

async function deleteDispatched(client: KubeClient, { origin, kinds }: Dispatched): Promise<void> {
  const all = [...kinds, { apiVersion: KUEUE_API, kind: "Workload" }];
  const obstacle = async (): Promise<string | undefined> => {
    const left = await listAll(client, all, `${ORIGIN_LABEL}=${origin}`);
    for (const object of left) {
      if (!object.metadata.deletionTimestamp) await client.delete(refOf(object));
    }
    return left.length > 0
      ? `finalizers hold ${someOf(left.map(describeObject))}. Is Kueue running?`
      : undefined;
  };
  await waitUntil("the manager's workloads to leave the worker", obstacle, {
    timeoutMs: TIMEOUT_MS,
  });
}

export async function reopenQueue(client: KubeClient): Promise<void> {
  const queue = await client.get<ClusterQueue>(CLUSTER_QUEUE);
  if (queue?.spec.stopPolicy === HOLD)
    await client.patch(CLUSTER_QUEUE, { spec: { stopPolicy: null } });
}

/** Deletes what the stack's manager sent here, and has Kueue evict whatever else the queue admitted. */
export async function drainQueue(client: KubeClient, dispatched?: Dispatched): Promise<void> {
  if (dispatched) await deleteDispatched(client, dispatched);
  const obstacle = async (): Promise<string | undefined> => {
    const queue = await client.get<ClusterQueue>(CLUSTER_QUEUE);
    if (!queue) return undefined;
    if (queue.spec.stopPolicy !== HOLD)
      await client.patch(CLUSTER_QUEUE, { spec: { stopPolicy: HOLD } });
    const held = queue.status?.reservingWorkloads ?? 0;
    return held > 0 ? `${held} workloads still hold its quota. Is Kueue running?` : undefined;
  };
  try {
    await waitUntil(`the ClusterQueue ${CLUSTER_QUEUE.name} to empty`, obstacle, {
      timeoutMs: TIMEOUT_MS,
    });
  } catch (error) {
    // The queue stays, so it must work again. The first failure is the one to report.
    await reopenQueue(client).catch(() => undefined);
    throw error;
  }
}

/**
 * Refuses while objects of these kinds remain, once the stack's own are gone.
 *
 * @param patienceMs Kueue needs a moment to clear up after jobs that were just deleted.
 */
export async function refuseWhileKueueIsUsed(
  client: KubeClient,
  kinds: readonly Kind[],
  patienceMs = 10_000,
): Promise<void> {
  const refuseAfter = Date.now() + patienceMs;
  const obstacle = async (): Promise<string | undefined> => {
    const left = await listAll(client, kinds);
    const staying = left.filter(({ metadata }) => !metadata.deletionTimestamp);
    if (staying.length > 0 && Date.now() >= refuseAfter) {
      throw new ScalebedError(
        `Removing Kueue would delete what is not this stack's: ${someOf(staying.map(describeObject))}. ` +
          "Delete them, or the jobs that the Workloads belong to, and try again.",
      );
    }
    return left.length > 0 ? `finalizers hold ${someOf(left.map(describeObject))}` : undefined;
  };
  await waitUntil("Kueue's objects to go", obstacle, { timeoutMs: TIMEOUT_MS, intervalMs: 250 });
}
