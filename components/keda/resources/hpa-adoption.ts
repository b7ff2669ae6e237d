import { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { conditionOf, type ConditionedObject } from "../../../lib/model/kube-object";
import { HPA, SCALED_OBJECT } from "../../../lib/model/scalers";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { scalerOf } from "../model/scaled-objects";

export interface HpaAdoptionSpec {
  kubeconfig: string;
  namespace: string;
  scaledObject: string;
  hpa: string;
}

/** Exists once KEDA controls the HPA. Only then may the update go on to drop the HPA's old declaration. */
export const lifecycle: Lifecycle<HpaAdoptionSpec> = {
  async create({ kubeconfig, namespace, scaledObject: name, hpa }) {
    const client = new KubeClient(kubeconfig);
    const obstacle = async (): Promise<string | undefined> => {
      const live = await client.get({ ...HPA, namespace, name: hpa });
      if (live && scalerOf(live) === name) return undefined;
      const scaler = await client.get<ConditionedObject>({
        ...SCALED_OBJECT,
        namespace,
        name,
      });
      // KEDA keeps no HPA for a ScaledObject that is paused, as Flagger pauses a canary's.
      if (scaler && conditionOf(scaler, "Paused")?.status === "True") return undefined;
      return (scaler && conditionOf(scaler, "Ready")?.message) ?? "KEDA has not looked at it yet";
    };
    await waitUntil(`ScaledObject ${namespace}/${name} to take over the HPA ${hpa}`, obstacle, {
      timeoutMs: 120_000,
    });
    return {};
  },
};
