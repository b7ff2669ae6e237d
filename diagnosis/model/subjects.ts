// Which lane of the timeline an object belongs to.
import { POOL_LABEL } from "../../components/pools/model";
import type { KubeObject } from "../../lib/model/kube-object";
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

export function controllerOf({ metadata }: KubeObject): Subject {
  const { namespace, labels = {}, ownerReferences = [] } = metadata;
  const owner = ownerReferences.find(({ controller }) => controller);
  if (!owner) return { kind: "Pod", namespace, name: LONE_PODS };
  const suffix = `-${labels["pod-template-hash"] ?? ""}`;
  return owner.kind === "ReplicaSet" && owner.name.endsWith(suffix)
    ? { kind: "Deployment", namespace, name: owner.name.slice(0, -suffix.length) }
    : { kind: owner.kind, namespace, name: owner.name };
}

/** The workload that a scaler scales. */
export function targetOf(scaler: KubeObject): Subject {
  const { namespace, name } = scaler.metadata;
  const target = (key: string): string | undefined => textAt(scaler, "spec", "scaleTargetRef", key);
  return { kind: target("kind") ?? "Deployment", namespace, name: target("name") ?? name };
}

export function subjectOf(object: KubeObject): Subject {
  const { kind, metadata } = object;
  const { namespace, name, labels = {} } = metadata;
  if (kind === "Node") return { kind: POOL_KIND, name: labels[POOL_LABEL] ?? OTHER_NODES };
  if (kind === "Pod") return controllerOf(object);
  return kind === HPA_KIND ? targetOf(object) : { kind, namespace, name };
}
