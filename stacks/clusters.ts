import type { ClusterSection } from "./platforms";
import type { StackSpec } from "./schema";

/** The stack's own cluster, and its workers'. */
export function clustersOf({
  cluster,
  kueue,
}: Pick<StackSpec, "cluster" | "kueue">): ClusterSection[] {
  return [cluster, ...Object.values(kueue?.workers ?? {}).map((worker) => worker.cluster)];
}
