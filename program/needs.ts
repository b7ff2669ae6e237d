// What a stack needs, gathered from its platforms and add-ons.
import type { Check, LiveStack } from "../components/core/addon";
import {
  MAIN_CLUSTER,
  workerClusterName,
  type ClusterSection,
  type StackBase,
} from "../components/core/model/stack";
import type { Lens } from "../diagnosis/model";
import type { ToolRequest } from "../lib/host/tools";
import { ADDONS } from "./addons";
import { platformOf } from "./platforms";

/** The stack's own cluster and its workers', by the names of their resources. */
export function namedClustersOf(spec: StackBase): Record<string, ClusterSection> {
  const workers = ADDONS.flatMap((addon) => Object.entries(addon.workers?.(spec) ?? {})).map(
    ([name, cluster]) => [workerClusterName(name), cluster] as const,
  );
  return { [MAIN_CLUSTER]: spec.cluster, ...Object.fromEntries(workers) };
}

export function clustersOf(spec: StackBase): ClusterSection[] {
  return Object.values(namedClustersOf(spec));
}

/** The binaries and manifests that a stack needs, besides Pulumi itself. */
export function toolsFor(spec: StackBase): ToolRequest[] {
  return [
    ...clustersOf(spec).flatMap((cluster) => platformOf(cluster).tools(cluster)),
    ...ADDONS.flatMap((addon) => addon.tools?.(spec, platformOf) ?? []),
  ];
}

export function addonLenses(): Promise<Lens[]> {
  return Promise.all(ADDONS.flatMap((addon) => addon.lens?.() ?? []));
}

export async function addonChecks(spec: StackBase, stack: LiveStack): Promise<Check[]> {
  return (
    await Promise.all(ADDONS.map(async (addon) => addon.checks?.(spec, stack, platformOf) ?? []))
  ).flat();
}
