import { KubeClient } from "../../../lib/kube/client";
import { withOrigin } from "../../core/host/origin";
import { belongsTo, ownerOf } from "../../core/model/marks";
import { isStillDeclared } from "../../core/resources/declarations";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { drainQueue, reopenQueue, type Dispatched } from "../live/drain";
import { CLUSTER_QUEUE } from "../model/queues";

export interface KueueQueueDrainSpec {
  kubeconfig: string;
  /** On a worker, how to find what the stack's manager sent there. */
  dispatched?: Dispatched;
}

/** Empties the stack's ClusterQueue when it is deleted. Kueue lets go of a queue only then. */
export const lifecycle: Lifecycle<KueueQueueDrainSpec> = {
  async create({ kubeconfig }) {
    // A removal may have stopped half-way, and the queue be wanted after all.
    await reopenQueue(new KubeClient(kubeconfig));
    return {};
  },
  update: () => Promise.resolve({}),

  async delete({ kubeconfig, dispatched }) {
    const client = new KubeClient(kubeconfig);
    const queue = await client.get(CLUSTER_QUEUE);
    const owner = queue && ownerOf(queue);
    const isTakenOver = queue && (!owner || !belongsTo(queue, withOrigin(owner)));
    // The resource also goes when its component is only renamed.
    if (isTakenOver || (queue && (await isStillDeclared(queue)))) return;
    await drainQueue(client, dispatched);
  },
};
