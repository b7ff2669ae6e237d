import type { KubeClient } from "../../../lib/kube/client";
import type { Pool } from "../../core/model/cluster-profile";
import { planBounds } from "../model/scaling/bounds";
import { watchCluster } from "./cluster-view";
import { Fleet } from "./fleet";
import type { NodeBackend } from "./node-backend";

/** Lets every task end before it reports a failure, so that none is cut off half-way. */
async function finish(tasks: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(tasks);
  await Promise.all(tasks);
}

/**
 * Brings every pool within its bounds, and returns when the nodes of each `min` can take pods.
 * No emulator may be running.
 */
export async function settlePools(
  client: KubeClient,
  backend: NodeBackend,
  pools: readonly Pool[],
): Promise<void> {
  const watching = new AbortController();
  try {
    const view = await watchCluster(client, backend, { signal: watching.signal });
    const fleet = new Fleet(client, backend, view);
    const { discard, join } = planBounds(pools, view.nodes.values(), view.pods.values());
    // Old nodes go first: a back end may need their names, and `max` holds throughout.
    await finish(fleet.discard(discard));
    await finish(fleet.reopen(view.nodes.values()));
    await finish(fleet.join(join));
  } finally {
    watching.abort();
  }
}
