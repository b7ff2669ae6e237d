// What KEDA makes of a ScaledObject or a ScaledJob.
import type { KubeClient } from "../../../lib/kube/client";
import { latestWarnings } from "../../../lib/kube/pod-trouble";
import {
  conditionOf,
  type ConditionedObject,
  type KubeObject,
} from "../../../lib/model/kube-object";

export interface Verdict {
  /** `invalid` needs an edit of the object. `failing` may pass, as when a trigger's source comes up. */
  is: "ready" | "unseen" | "failing" | "invalid";
  /** In KEDA's words. */
  reason: string;
}

/** KEDA's reasons for an object that can never work as it is written. */
const INVALID =
  /no scaler found for type|doesn't have correct .* specification|error getting scaler metric type|defined multiple times|unable to load timezone/;
const BAD_PARAMETERS = /error parsing .*metadata/i;

/** Parameters from a TriggerAuthentication or a variable may only be missing for now. */
function hasOutsideParameters(scaler: KubeObject & { spec?: object }): boolean {
  return /"(authenticationRef|\w+FromEnv)":/.test(JSON.stringify(scaler.spec ?? {}));
}

export async function verdictOn(client: KubeClient, scaler: ConditionedObject): Promise<Verdict> {
  const ready = conditionOf(scaler, "Ready");
  if (ready?.status === "True" || conditionOf(scaler, "Paused")?.status === "True")
    return { is: "ready", reason: "" };
  if (!ready?.message) return { is: "unseen", reason: "KEDA has not looked at it" };
  // Some conditions name only the step that failed, and leave the cause to an event.
  const { namespace, uid } = scaler.metadata;
  const event = ready.message.includes(": ")
    ? undefined
    : (await latestWarnings(client, namespace)).get(uid);
  const reason = [...new Set([ready.message, event ?? []].flat())].join(": ").replace(/\s+/g, " ");
  const isInvalid =
    INVALID.test(reason) || (BAD_PARAMETERS.test(reason) && !hasOutsideParameters(scaler));
  return { is: isInvalid ? "invalid" : "failing", reason };
}
