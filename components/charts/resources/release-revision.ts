import { randomUUID } from "node:crypto";
import { KubeClient, type ObjectRef } from "../../../lib/kube/client";
import { identityOf } from "../../../lib/model/kinds";
import { ownObjects } from "../../core/live/lookup";
import type { Owner } from "../../core/model/marks";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { renderOnCluster } from "../host/live-rendering";
import { generatedIn, identityAt, type Generated } from "../model/generated";
import type { ReleaseEvent } from "../model/hooks";
import type { ReleaseHistory } from "../model/plan";

export interface ReleaseRevisionSpec extends ReleaseHistory {
  kubeconfig: string;
  owner: Owner;
  objects: ObjectRef[];
  /** The UID of a tenant's namespace. A new one means a new installation. */
  home?: string;
}

export interface Revision {
  id: string;
  event: ReleaseEvent;
  /** The generated values to apply. */
  values: Generated;
  /** The CRDs from a `crds/` folder that this revision changes. */
  changedCrds: string[];
}

interface Earlier {
  spec: ReleaseRevisionSpec;
  result: Revision;
}

/** The values that the last revision settled on, as far as they still hold. */
function stillValid({ spec, result }: Earlier, { inputs, lasting }: ReleaseHistory): Generated {
  const kept = Object.entries(result.values).filter(
    ([place]) => spec.inputs === inputs || lasting.includes(identityAt(place)),
  );
  return Object.fromEntries(kept);
}

async function nextRevision(spec: ReleaseRevisionSpec, old?: Earlier): Promise<Revision> {
  const { kubeconfig, owner, generated, lookup, crdFolder } = spec;
  const refs = [...spec.objects, ...(old?.spec.objects ?? [])];
  const live = await ownObjects(new KubeClient(kubeconfig), refs, owner);
  const ordinary = new Set([...spec.ordinary, ...(old?.spec.ordinary ?? [])]);
  const isInstalled =
    ordinary.size > 0 ? live.some((each) => ordinary.has(identityOf(each))) : old !== undefined;
  if (old && isInstalled && old.spec.fingerprint === spec.fingerprint) return old.result;

  const lookedUp = lookup && (await renderOnCluster(lookup, kubeconfig, isInstalled));
  const values = {
    ...generated,
    // A chart may leave out an object that its `lookup` finds.
    ...(lookedUp && { ...old?.result.values, ...generatedIn(lookedUp, generated) }),
    // With no earlier revision in state, the release may have been renamed or moved.
    ...(old ? stillValid(old, spec) : generatedIn(live, generated)),
  };
  return {
    id: randomUUID(),
    event: isInstalled ? "upgrade" : "install",
    values,
    changedCrds: Object.keys(crdFolder).filter(
      (name) => (old?.spec.crdFolder[name] ?? crdFolder[name]) !== crdFolder[name],
    ),
  };
}

/**
 * What Helm keeps in its record of a release: whether a change is an installation or an upgrade, and
 * the values that the chart generated. It asks the cluster, so it does not depend on its own URN.
 */
export const lifecycle: Lifecycle<ReleaseRevisionSpec, Revision> = {
  create: (spec) => nextRevision(spec),
  update: nextRevision,
  isSame: (old, spec) =>
    (["fingerprint", "kubeconfig", "home"] as const).every((key) => old[key] === spec[key]),
};
