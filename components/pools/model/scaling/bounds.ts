import type { Pool } from "../../../core/model/cluster-profile";
import {
  podsByNode,
  revisionOf,
  workloadCount,
  type TrackedNode,
  type TrackedPod,
} from "./tracked";

/** What it takes to bring the nodes in line with newly declared pools. */
export interface BoundsPlan {
  /** Nodes of removed or changed pools, and those beyond a pool's `max`. Their pods go with them. */
  discard: TrackedNode[];
  /** Nodes that each pool needs for its `min`. One with a name is there, but not yet usable. */
  join: { pool: Pool; name?: string }[];
}

export function planBounds(
  pools: readonly Pool[],
  nodes: readonly TrackedNode[],
  pods: readonly TrackedPod[],
): BoundsPlan {
  const podsOn = podsByNode(pods);
  const load = ({ name }: TrackedNode): number => workloadCount(podsOn.get(name));
  const kept = new Set<TrackedNode>();
  const join: BoundsPlan["join"] = [];
  for (const pool of pools) {
    const current = revisionOf(pool);
    const members = nodes
      .filter((node) => node.pool === pool.name)
      .sort((a, b) => Number(b.ready) - Number(a.ready) || load(b) - load(a));
    const complete = members.filter(({ revision }) => revision === current).slice(0, pool.max);
    const unfinished = members.filter(({ revision }) => revision === undefined);
    const needed = [...complete, ...unfinished].slice(0, pool.min);
    for (const node of [...complete, ...needed]) kept.add(node);
    for (let index = 0; index < pool.min; index++) {
      const node = needed[index];
      if (!node?.ready || node.revision === undefined) join.push({ pool, name: node?.name });
    }
  }
  return { discard: nodes.filter((node) => node.owned && !kept.has(node)), join };
}
