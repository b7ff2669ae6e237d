// The cluster autoscaler's events, with its reasons and wording, since suites match on both.
import { NODE } from "../../../../lib/model/node";
import { POD } from "../../../../lib/model/pod";
import type { PoolPlan } from "./planner";
import { STATUS_CONFIG_MAP } from "./status";
import type { TrackedNode, TrackedPod } from "./tracked";

export interface ScalingEvent {
  involvedObject: {
    apiVersion: string;
    kind: string;
    name: string;
    namespace?: string;
    uid?: string;
  };
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

function onPod(
  { name, namespace, uid }: TrackedPod,
  reason: string,
  message: string,
): ScalingEvent {
  return { involvedObject: { ...POD, name, namespace, uid }, type: "Normal", reason, message };
}

function onStatus(reason: string, message: string): ScalingEvent {
  return { involvedObject: STATUS_CONFIG_MAP, type: "Normal", reason, message };
}

export function scaledUpGroup({ group: { pool }, from, to }: PoolPlan): ScalingEvent {
  const message = `Scale-up: setting group ${pool.name} size to ${to} instead of ${from} (max: ${pool.max})`;
  return onStatus("ScaledUpGroup", message);
}

export function triggeredScaleUp(
  pod: TrackedPod,
  { group: { pool }, from, to }: PoolPlan,
): ScalingEvent {
  const message = `pod triggered scale-up: [{${pool.name} ${from}->${to} (max: ${pool.max})}]`;
  return onPod(pod, "TriggeredScaleUp", message);
}

export function notTriggerScaleUp(pod: TrackedPod, reasons: string): ScalingEvent {
  return onPod(pod, "NotTriggerScaleUp", `pod didn't trigger scale-up: ${reasons}`);
}

export function failedToScaleUpGroup(pool: string, reason: string): ScalingEvent {
  const message = `Scale-up failed for group ${pool}: ${reason}`;
  return { ...onStatus("FailedToScaleUpGroup", message), type: "Warning" };
}

export function scaleDownEmpty({ name }: TrackedNode): ScalingEvent {
  return onStatus("ScaleDownEmpty", `Scale-down: empty node ${name} removed`);
}

export function scaleDownFailed({ name, uid }: TrackedNode, reason: string): ScalingEvent {
  return {
    involvedObject: { ...NODE, name, uid },
    type: "Warning",
    reason: "ScaleDownFailed",
    message: `failed to delete empty node: ${reason}`,
  };
}
