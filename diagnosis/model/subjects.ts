// Which lane of the timeline an object belongs to.
import type { KubeObject } from "../../lib/model/kube-object";
import { POOL_LABEL } from "../../components/pools/model/pools";
import type { Lane } from "./report";
import { HPA_KIND, textAt } from "./states";

export type Subject = Pick<Lane, "kind" | "name" | "namespace">;

export const POOL_KIND = "Pool";

/** No pool or object can have these names. */
export const OTHER_NODES = "nodes in no pool";
const LONE_PODS = "pods with no controller";

export function laneId({ kind, namespace, name }: Subject): string {
  return [kind, namespace, name].filter(Boolean).join("/");
}

export function poolLaneId(name: string): string {
  return laneId({ kind: POOL_KIND, name });
}

/** How findings name a lane: `e2e/model`. */
export function nameOf({ namespace, name }: Subject): string {
  return name === LONE_PODS ? `namespace ${namespace ?? ""}` : `${namespace ?? ""}/${name}`;
}

function controllerOf({ metadata }: KubeObject): Subject {
  const { namespace, labels = {}, ownerReferences = [] } = metadata;
  const owner = ownerReferences.find(({ controller }) => controller);
  const scaledJob = labels["scaledjob.keda.sh/name"];
  if (scaledJob) return { kind: "ScaledJob", namespace, name: scaledJob };
  if (!owner) return { kind: "Pod", namespace, name: LONE_PODS };
  const suffix = `-${labels["pod-template-hash"] ?? ""}`;
  return owner.kind === "ReplicaSet" && owner.name.endsWith(suffix)
    ? { kind: "Deployment", namespace, name: owner.name.slice(0, -suffix.length) }
    : { kind: owner.kind, namespace, name: owner.name };
}

export function subjectOf(object: KubeObject): Subject {
  const { kind, metadata } = object;
  const { namespace, name, labels = {} } = metadata;
  if (kind === "Node") return { kind: POOL_KIND, name: labels[POOL_LABEL] ?? OTHER_NODES };
  // A Kueue Workload's controller is the job that it stands for.
  if (kind === "Pod" || kind === "Workload") return controllerOf(object);
  if (kind !== "ScaledObject" && kind !== HPA_KIND) return { kind, namespace, name };
  const target = (key: string): string | undefined => textAt(object, "spec", "scaleTargetRef", key);
  return { kind: target("kind") ?? "Deployment", namespace, name: target("name") ?? name };
}
