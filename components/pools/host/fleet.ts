import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { messageOf, ScalebedError } from "../../../lib/model/errors";
import type { Pool } from "../../core/model/cluster-profile";
import type { Snapshot } from "../model/scaling/snapshot";
import {
  hasLeavingTaint,
  podsByNode,
  REVISION_ANNOTATION,
  revisionOf,
  workloadCount,
  type TrackedNode,
  type TrackedPod,
} from "../model/scaling/tracked";
import type { ClusterView } from "./cluster-view";
import type { NodeBackend } from "./node-backend";
import { deleteStranded, nodesInUse, setLeaving } from "./node-requests";

/** Time for the scheduler to see a taint, and to finish a binding that it began before. */
const BINDING_GRACE_MS = 1000;
const PARALLEL_REQUESTS = 16;
const WATCH_LAG = { timeoutMs: 30_000, intervalMs: 50 };

/** Adds and removes nodes, and knows which are on their way in or out. */
export class Fleet {
  private readonly joining = new Map<string, string>();
  private readonly leaving = new Map<string, string | undefined>();
  private readonly inBackend: ReturnType<typeof pLimit>;
  private readonly inServer = pLimit(PARALLEL_REQUESTS);

  constructor(
    private readonly client: KubeClient,
    private readonly backend: NodeBackend,
    private readonly view: ClusterView,
  ) {
    this.inBackend = pLimit(backend.parallelism);
  }

  snapshot(): Snapshot {
    const { nodes, pods, daemonSets, volumes } = this.view;
    return {
      nodes: nodes.values(),
      pods: pods.values(),
      daemonSets: daemonSets.values(),
      volumes: volumes?.values().filter((volume) => volume !== undefined),
      joining: new Map(this.joining),
      leaving: new Map(this.leaving),
    };
  }

  /** Orders nodes, new or named. Each promise holds once its node can take pods. */
  join(orders: readonly { pool: Pool; name?: string }[]): Promise<void>[] {
    const present = this.view.nodes.values().map(({ name }) => name);
    const taken = new Set([...present, ...this.joining.keys(), ...this.leaving.keys()]);
    return orders.map(async ({ pool, name = this.backend.nextName(pool, taken) }) => {
      if (name === undefined) throw new ScalebedError(`Pool ${pool.name} has no node left to add.`);
      taken.add(name);
      this.joining.set(name, pool.name);
      try {
        await this.add(pool, name);
      } catch (error) {
        this.joining.delete(name);
        // The failure to join is the one to report. A node that lingers is found again later.
        await this.whileLeaving(name, pool.name, () => this.remove(name, [])).catch(
          () => undefined,
        );
        throw new ScalebedError(
          `Node ${name} of pool ${pool.name} did not join. ${messageOf(error)}`,
        );
      }
      this.joining.delete(name);
    });
  }

  /** Removes nodes, with whatever runs on them. */
  discard(nodes: readonly TrackedNode[]): Promise<void>[] {
    if (nodes.length === 0) return [];
    const podsOn = podsByNode(this.view.pods.values());
    return nodes.map(({ name, pool }) =>
      this.whileLeaving(name, pool, () => this.remove(name, podsOn.get(name))),
    );
  }

  /**
   * Removes nodes that seem empty. Each is tainted first, and stays if it turns out to have been
   * given a pod meanwhile. Each promise says whether its node went.
   */
  retire(nodes: readonly TrackedNode[]): Map<TrackedNode, Promise<boolean>> {
    if (nodes.length === 0) return new Map();
    const fenced = this.fence(nodes.map(({ name }) => name));
    const removeIfEmpty = async (name: string): Promise<boolean> => {
      const { inUse, podsOn } = await fenced;
      const empty = !inUse.has(name) && workloadCount(podsOn.get(name)) === 0;
      await (empty ? this.remove(name, podsOn.get(name)) : this.release(name));
      return empty;
    };
    return new Map(
      nodes.map((node) => [
        node,
        this.whileLeaving(node.name, node.pool, () => removeIfEmpty(node.name)),
      ]),
    );
  }

  /** Opens to pods again the nodes that an interrupted removal left tainted. */
  reopen(nodes: readonly TrackedNode[]): Promise<void>[] {
    return nodes
      .filter((node) => node.owned && hasLeavingTaint(node))
      .map(({ name, pool }) => {
        this.joining.set(name, pool ?? "");
        return this.release(name).finally(() => this.joining.delete(name));
      });
  }

  private async add(pool: Pool, name: string): Promise<void> {
    const revision = revisionOf(pool);
    const annotations = { [REVISION_ANNOTATION]: revision };
    await this.inBackend(() => this.backend.add({ name, pool, annotations }));
    const obstacle = (): Promise<string | undefined> => {
      const node = this.view.nodes.get(name);
      if (node?.revision !== revision) return Promise.resolve("it has not registered");
      return Promise.resolve(node.ready ? undefined : "it is not Ready");
    };
    await waitUntil("the node", obstacle, { ...WATCH_LAG, timeoutMs: this.backend.joinTimeoutMs });
  }

  private async fence(
    names: readonly string[],
  ): Promise<{ inUse: Set<string>; podsOn: ReturnType<typeof podsByNode> }> {
    await Promise.all(
      names.map((name) => this.inServer(() => setLeaving(this.client, name, true))),
    );
    await sleep(BINDING_GRACE_MS);
    const inUse = await nodesInUse(this.client, names);
    return { inUse, podsOn: podsByNode(this.view.pods.values()) };
  }

  private async release(name: string): Promise<void> {
    await this.inServer(() => setLeaving(this.client, name, false));
    await this.untilSeen(name, (node) => !node || !hasLeavingTaint(node));
  }

  private async remove(name: string, pods: readonly TrackedPod[] = []): Promise<void> {
    await this.inBackend(() => this.backend.remove(name));
    // A pod that was only nominated for the node is free to go elsewhere.
    const bound = pods.filter(({ nominated }) => !nominated);
    await Promise.all(bound.map((pod) => this.inServer(() => deleteStranded(this.client, pod))));
    await this.untilSeen(name, (node) => !node);
  }

  /** Waits for the watch to show a change of ours, so that no plan is made from before it. */
  private untilSeen(name: string, changed: (node?: TrackedNode) => boolean): Promise<void> {
    const obstacle = (): Promise<string | undefined> =>
      Promise.resolve(changed(this.view.nodes.get(name)) ? undefined : "it is still as it was");
    return waitUntil(`node ${name} to change`, obstacle, WATCH_LAG);
  }

  private async whileLeaving<T>(
    name: string,
    pool: string | undefined,
    work: () => Promise<T>,
  ): Promise<T> {
    this.leaving.set(name, pool);
    try {
      return await work();
    } finally {
      this.leaving.delete(name);
    }
  }
}
