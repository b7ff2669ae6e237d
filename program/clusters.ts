import type { ClusterSection } from "./platforms";
import type { StackSpec } from "./schema";

type Sections = Pick<StackSpec, "cluster" | "kueue">;

/** The name of the stack's own cluster among its resources. */
export const MAIN_CLUSTER = "cluster";

export const workerClusterName = (worker: string): string => `worker-${worker}`;

/** The stack's own cluster and its workers', by the names of their resources. */
export function namedClustersOf({ cluster, kueue }: Sections): Record<string, ClusterSection> {
  const workers = Object.entries(kueue?.workers ?? {}).map(
    ([name, worker]) => [workerClusterName(name), worker.cluster] as const,
  );
  return { [MAIN_CLUSTER]: cluster, ...Object.fromEntries(workers) };
}

export function clustersOf(spec: Sections): ClusterSection[] {
  return Object.values(namedClustersOf(spec));
}
