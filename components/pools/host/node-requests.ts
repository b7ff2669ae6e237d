// What the emulator asks of the API server about a node and its pods, whatever the back end.
import { absent, refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { messageOf } from "../../../lib/model/errors";
import { NODE, type Node } from "../../../lib/model/node";
import { POD, UNFINISHED_PODS, type Pod } from "../../../lib/model/pod";
import type { Taint } from "../../../lib/model/taints";
import { changeTaints } from "../live/node-taints";
import { LEAVING_TAINT, trackPod, type TrackedPod } from "../model/scaling/tracked";

export const PARALLEL_REQUESTS = 16;

/** Adds or lifts the taint that keeps new pods off a node. A node that is gone needs neither. */
export async function setLeaving(
  client: KubeClient,
  name: string,
  leaving: boolean,
): Promise<void> {
  const seconds = String(Math.floor(Date.now() / 1000));
  const taint: Taint = { key: LEAVING_TAINT, value: seconds, effect: "NoSchedule" };
  const change = leaving ? { add: [taint] } : { remove: [taint] };
  await changeTaints(client, name, change).catch(absent);
}

/** The pods that are bound to the nodes, by the server's word and not a watch's. */
export async function podsOnNodes(
  client: KubeClient,
  names: readonly string[],
): Promise<TrackedPod[]> {
  // Any list makes the server read every pod, so there is one for all the nodes.
  const onNode = names.length === 1 ? `spec.nodeName=${names.join()}` : "spec.nodeName!=";
  const query = { ...POD, fieldSelector: `${onNode},${UNFINISHED_PODS}` };
  const wanted = new Set(names);
  const pods: TrackedPod[] = [];
  for await (const { items } of client.pages<Pod>(query))
    pods.push(...items.filter(({ spec }) => wanted.has(spec.nodeName ?? "")).map(trackPod));
  return pods;
}

/** Asks the API server to evict a pod. Says why not when a disruption budget forbids that for now. */
export async function evict(
  client: KubeClient,
  { name, namespace, uid }: TrackedPod,
): Promise<string | undefined> {
  const body = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  };
  const path = `${await client.pathOf({ ...POD, name, namespace })}/eviction`;
  try {
    await client.connection.text("POST", path, { body });
  } catch (error) {
    if (hasStatus(error, 429)) return messageOf(error);
    if (!hasStatus(error, 404, 409)) throw error;
  }
  return undefined;
}

async function changeReadiness(
  client: KubeClient,
  object: Node | Pod,
  change: object,
): Promise<void> {
  const lastTransitionTime = new Date().toISOString();
  const conditions = object.status?.conditions?.map((condition) =>
    condition.type === "Ready" ? { ...condition, ...change, lastTransitionTime } : condition,
  );
  await client.patch(refOf(object), { status: { conditions } }, "status").catch(absent);
}

/** Writes to a node and its pods what the node controller would, 50 s after the node fell silent. */
export async function markUnreachable(client: KubeClient, name: string): Promise<void> {
  const node = await client.get<Node>({ ...NODE, name });
  if (!node) return;
  await changeReadiness(client, node, {
    status: "Unknown",
    reason: "NodeStatusUnknown",
    message: "Kubelet stopped posting node status.",
  });
  const fieldSelector = `spec.nodeName=${name},${UNFINISHED_PODS}`;
  for (const pod of await client.list<Pod>({ ...POD, fieldSelector }))
    await changeReadiness(client, pod, { status: "False" });
}

/** Deletes a pod whose node is gone. Kubernetes would show it as Running for another minute. */
export async function deleteStranded(
  client: KubeClient,
  { name, namespace, uid }: TrackedPod,
): Promise<void> {
  const body = { gracePeriodSeconds: 0, preconditions: { uid } };
  const path = await client.pathOf({ ...POD, name, namespace });
  await client.connection.text("DELETE", path, { body }).catch((error: unknown) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}
