import type { KubeClient, ListQuery } from "../../../lib/kube/client";
import type { KubeObject } from "../../../lib/model/kube-object";
import { NODE, type Node } from "../../../lib/model/node";
import { POD, UNFINISHED_PODS, type Pod } from "../../../lib/model/pod";
import { gpuClaimsOf, gpuNodeOf, type GpuInventory } from "../model/gpu-count";

/** Keeps only what `extract` takes from each object, so one page at a time is in memory. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
async function distil<Item extends KubeObject, Kept>(
  client: KubeClient,
  query: ListQuery,
  extract: (item: Item) => Kept | Kept[],
): Promise<Kept[]> {
  const kept: Kept[] = [];
  for await (const { items } of client.pages<Item>(query)) kept.push(...items.flatMap(extract));
  return kept;
}

/** Every node's GPUs and every pod's claim on them, in one request for each page. */
export async function readGpuInventory(client: KubeClient): Promise<GpuInventory> {
  const [nodes, claims] = await Promise.all([
    distil(client, NODE, (node: Node) => gpuNodeOf(node)),
    distil(client, { ...POD, fieldSelector: UNFINISHED_PODS }, (pod: Pod) => gpuClaimsOf(pod)),
  ]);
  return { nodes, claims };
}
