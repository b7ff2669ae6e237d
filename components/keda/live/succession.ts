import type { KubeClient } from "../../../lib/kube/client";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { HPA, SCALED_OBJECT, type ScaleTarget } from "../../../lib/model/scalers";
import { deleteExactly, waitUntilGone, type Say } from "../../core/live/removal";
import { DELETING } from "../../core/model/consent";
import { controllerOf } from "../../core/model/fields";
import { belongsTo, type StackInstance } from "../../core/model/marks";
import { describeTarget, scalerOf, type Claim } from "../model/scaled-objects";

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
