import { isDeepStrictEqual } from "node:util";
import { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { HPA, type Hpa } from "../../../lib/model/scalers";
import { withOrigin } from "../../core/host/origin";
import { report, updatingStack, type Lifecycle } from "../../core/resources/lifecycle";
import { removeSupersededScalers } from "../live/succession";
import { conflictOf, scalerOf, type Claim, type Inherited } from "../model/scaled-objects";

export interface HpaClaimSpec extends Claim {
  kubeconfig: string;
  /** The ScaledObjects that the stack declares in the namespace. Absent from state of format 1. */
  declared?: string[];
}

async function claim(spec: HpaClaimSpec, earlier: Inherited = {}): Promise<Inherited> {
  const client = new KubeClient(spec.kubeconfig);
  const owner = updatingStack();
  if (owner && spec.declared) {
    const instance = withOrigin(owner);
    await removeSupersededScalers(client, spec, { instance, declared: spec.declared, say: report });
  }
  const hpas = await client.list<Hpa>({ ...HPA, namespace: spec.namespace });
  const conflict = conflictOf(spec, hpas);
  if (conflict) throw new ScalebedError(conflict);
  const adopted = hpas.find(({ metadata }) => metadata.name === spec.adoptHpa);
  // Once KEDA has the HPA, its bounds are the ScaledObject's and no longer the original ones.
  if (!adopted || scalerOf(adopted)) return earlier;
  const { minReplicas, maxReplicas, behavior } = adopted.spec;
  return { minReplicas, maxReplicas, behavior };
}

/** Comes before a ScaledObject: refuses an HPA that is in its way, and notes the one that it adopts. */
export const lifecycle: Lifecycle<HpaClaimSpec, Inherited> = {
  isSame: (old, spec) => isDeepStrictEqual({ ...old, declared: spec.declared }, spec),
  create: (spec) => claim(spec),
  update: (spec, old) => claim(spec, old.result),
};
