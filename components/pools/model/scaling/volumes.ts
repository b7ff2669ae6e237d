// A local volume ties its pod to one node. Where nodes keep their disks, that very node must come back.
import type { KubeObject } from "../../../../lib/model/kube-object";
import { HOSTNAME_LABEL } from "../../../../lib/model/node";
import type { NodeSelector } from "../../../../lib/model/selectors";
import { offerOf, roomOn, type LocalVolume, type NodeGroup, type Snapshot } from "./snapshot";
import type { TrackedPod } from "./tracked";

export interface PersistentVolume extends KubeObject {
  spec: {
    claimRef?: { namespace: string; name: string };
    nodeAffinity?: { required?: NodeSelector };
  };
}

/** @param poolOf Undefined for a node that cannot be brought back. */
export function trackVolume(
  { spec: { claimRef, nodeAffinity } }: PersistentVolume,
  poolOf: (node: string) => string | undefined,
): LocalVolume | undefined {
  const [node, ...others] = (nodeAffinity?.required?.nodeSelectorTerms ?? [])
    .flatMap((term) => [...(term.matchExpressions ?? []), ...(term.matchFields ?? [])])
    .filter(
      ({ key, operator }) => [HOSTNAME_LABEL, "metadata.name"].includes(key) && operator === "In",
    )
    .flatMap(({ values }) => values ?? []);
  if (!claimRef || node === undefined || others.length > 0) return undefined;
  const pool = poolOf(node);
  return pool === undefined
    ? undefined
    : { claim: `${claimRef.namespace}/${claimRef.name}`, node, pool };
}

/** A pod that only a node which is not there, or not yet, can take. */
export interface Recall extends LocalVolume {
  pod: TrackedPod;
  /** The node is neither joining nor leaving, and the scheduler has given up on the pod. */
  isDue: boolean;
}

export function recallsOf(snapshot: Snapshot, groups: readonly NodeGroup[]): Recall[] {
  const { nodes, pods, daemonSets, joining, leaving, volumes = [] } = snapshot;
  const isMoving = (node: string): boolean => joining.has(node) || leaving.has(node);
  const away = volumes.filter(
    ({ node }) => isMoving(node) || !nodes.some(({ name }) => name === node),
  );
  if (away.length === 0) return [];
  const byClaim = new Map(away.map((volume) => [volume.claim, volume]));
  return pods.flatMap((pod) => {
    const [volume] = (pod.waiting?.claims ?? []).flatMap((claim) => byClaim.get(claim) ?? []);
    const group = groups.find(({ pool }) => pool.name === volume?.pool);
    if (!volume || !group || !roomOn(offerOf(group, volume.node), daemonSets).fits(pod.demand))
      return [];
    return { ...volume, pod, isDue: pod.waiting?.unschedulable === true && !isMoving(volume.node) };
  });
}
