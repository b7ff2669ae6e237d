import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { belongsTo, type StackInstance } from "../../core/model/marks";
import { DELETING } from "../../core/model/consent";
import { controllerOf } from "../../core/model/fields";
import {
  describeTarget,
  HPA,
  SCALED_OBJECT,
  scalerOf,
  type Claim,
  type ScaleTarget,
} from "../model/scaled-objects";
import type { KubeClient } from "../../../lib/kube/client";
import { deleteExactly, waitUntilGone, type Say } from "../../core/live/removal";

interface Scaler extends KubeObject {
  spec: { scaleTargetRef: ScaleTarget };
}

/**
 * Deletes the stack's own ScaledObject for the same workload, if the stack no longer declares it. KEDA
 * admits only one, so after a rename the old one cannot wait to be pruned at the end of the update.
 */
export async function removeSupersededScalers(
  client: KubeClient,
  { namespace, target, adoptHpa }: Claim,
  { instance, declared, say }: { instance: StackInstance; declared: readonly string[]; say: Say },
): Promise<void> {
  const superseded = (await client.list<Scaler>({ ...SCALED_OBJECT, namespace })).filter(
    (each) =>
      belongsTo(each, instance) &&
      !controllerOf(each) &&
      !declared.includes(each.metadata.name) &&
      describeTarget(each.spec.scaleTargetRef) === describeTarget(target),
  );
  for (const scaler of superseded) {
    const hpas = (await client.list({ ...HPA, namespace })).filter(
      (hpa) => scalerOf(hpa) === scaler.metadata.name,
    );
    const orphan = hpas.some(({ metadata }) => metadata.name === adoptHpa);
    say(DELETING + describeObject(scaler));
    await deleteExactly(client, scaler, { orphan });
    await waitUntilGone(client, [scaler, ...(orphan ? [] : hpas)], say);
  }
}
