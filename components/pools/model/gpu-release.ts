import { GPU_FAMILIES } from "../../../lib/model/gpus";
import { valueAt } from "../../../lib/model/json";
import type { KubeObject } from "../../../lib/model/kube-object";
import type { PodSpec } from "../../../lib/model/pod";
import { podRequests } from "../../../lib/model/pod-requests";

/** On a namespace: the patches that undo the release of its GPUs, as JSON. */
export const RELEASED = "scalebed.dev/released";

/** A merge patch of one object, and the patch that undoes it. */
export interface Edit {
  patch: object;
  undo: object;
}

export function usesGpus(spec: unknown): boolean {
  if (valueAt(spec, "containers") === undefined) return false;
  const requests = podRequests(spec as PodSpec);
  return GPU_FAMILIES.some(({ resource }) => (requests[resource] ?? 0) > 0);
}

/** Whether the pods that a workload or a ScaledJob would make use GPUs. */
export function templateUsesGpus(object: KubeObject): boolean {
  const places = [["template"], ["jobTargetRef", "template"], ["jobTemplate", "spec", "template"]];
  return places.some((place) => usesGpus(valueAt(object, "spec", ...place, "spec")));
}

function annotate({ metadata }: KubeObject, key: string, value: string): Edit {
  const patchTo = (to: string | null): object => ({ metadata: { annotations: { [key]: to } } });
  return { patch: patchTo(value), undo: patchTo(metadata.annotations?.[key] ?? null) };
}

function setSpec(object: KubeObject, field: string, value: unknown): Edit {
  return {
    patch: { spec: { [field]: value } },
    undo: { spec: { [field]: valueAt(object, "spec", field) ?? null } },
  };
}

/** How to make an object keep no pods, while it stays to be looked at. Undefined when it has no way. */
export function stopping(object: KubeObject): Edit | undefined {
  if (object.kind === "ScaledObject")
    return annotate(object, "autoscaling.keda.sh/paused-replicas", "0");
  if (object.kind === "ScaledJob") return annotate(object, "autoscaling.keda.sh/paused", "true");
  if (valueAt(object, "spec", "replicas") !== undefined) return setSpec(object, "replicas", 0);
  if (valueAt(object, "spec", "suspend") !== undefined) return setSpec(object, "suspend", true);
  return undefined;
}
