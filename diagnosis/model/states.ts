// The little of each object that the timeline follows.
import { valueAt } from "../../lib/model/json";
import { conditionOf, type ConditionedObject, type KubeObject } from "../../lib/model/kube-object";
import { isNodeReady } from "../../lib/model/node";
import { troubleOf, type PodReport } from "../../lib/model/pod-trouble";

/** Empty once the object is gone. */
export interface State {
  /** A pod's or a node's. A pod that has finished has none. */
  phase?: "pending" | "unready" | "ready";
  /** A workload's `spec.replicas`. */
  wanted?: number;
  /** Whether a scaler's triggers ask for pods. */
  active?: boolean;
  /** Why a scaler does not work. */
  trouble?: string;
}

export interface Change {
  at: number;
  state: State;
}

export const HPA_KIND = "HorizontalPodAutoscaler";
export const REPLICATED = ["Deployment", "StatefulSet"];

/** The message of a condition, while it has one of these statuses. */
export function saying(
  object: ConditionedObject,
  type: string,
  ...statuses: string[]
): string | undefined {
  const condition = conditionOf(object, type);
  if (!condition || !statuses.includes(condition.status)) return undefined;
  return condition.message ?? condition.reason;
}

export function numberAt(object: KubeObject, ...path: string[]): number | undefined {
  const value = valueAt(object, ...path);
  return typeof value === "number" ? value : undefined;
}

export function textAt(object: KubeObject, ...path: string[]): string | undefined {
  const value = valueAt(object, ...path);
  return typeof value === "string" ? value : undefined;
}

function podState(pod: PodReport): State {
  if (["Succeeded", "Failed"].includes(pod.status?.phase ?? "")) return {};
  if (!pod.spec?.nodeName) return { phase: "pending" };
  return { phase: pod.metadata.deletionTimestamp || troubleOf(pod) ? "unready" : "ready" };
}

function hpaTrouble(hpa: ConditionedObject): string | undefined {
  // An HPA rests while its target is held at 0.
  const resting = conditionOf(hpa, "ScalingActive")?.reason === "ScalingDisabled";
  return (
    saying(hpa, "AbleToScale", "False") ??
    (resting ? undefined : saying(hpa, "ScalingActive", "False"))
  );
}

export function stateOf(object: KubeObject): State {
  const { kind } = object;
  if (kind === "Pod") return podState(object);
  if (kind === "Node") return { phase: isNodeReady(object) ? "ready" : "unready" };
  if (kind === HPA_KIND) return { trouble: hpaTrouble(object) };
  if (REPLICATED.includes(kind)) return { wanted: numberAt(object, "spec", "replicas") };
  return {};
}

function since(object: ConditionedObject, type: string): number {
  return Date.parse(String(valueAt(conditionOf(object, type), "lastTransitionTime")));
}

/** What an object's own timestamps tell of its past, for one that nobody watched. */
export function pastOf(object: KubeObject, state: State, now: number): Change[] {
  const { kind, metadata } = object;
  const created = Date.parse(metadata.creationTimestamp ?? "");
  const changes: Change[] = [];
  if (kind === "Pod") {
    changes.push({ at: created, state: { phase: "pending" } });
    if (state.phase !== "pending") {
      changes.push({ at: since(object, "PodScheduled") || created, state: { phase: "unready" } });
      changes.push({ at: since(object, "Ready") || created, state });
    }
  } else if (kind === "Node") {
    changes.push({ at: created, state: { phase: "unready" } });
    changes.push({ at: since(object, "Ready") || created, state });
  } else {
    // The first generation of a spec has never changed.
    const constant = REPLICATED.includes(kind) && metadata.generation === 1;
    changes.push({ at: constant ? created : now, state });
  }
  // Another machine's clock made these times.
  let latest = 0;
  return changes.map(({ at, state }) => {
    latest = Math.max(latest, Math.min(at || now, now));
    return { at: latest, state };
  });
}
