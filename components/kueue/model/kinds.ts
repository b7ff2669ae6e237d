import { groupKind, kindsDefinedBy, type ServedKind } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";

interface PlannedObjects {
  release?: { objects: Manifest[] };
  frameworkCrds: Manifest[];
}

/** The kinds that Kueue and its frameworks add to a cluster. */
export function kindsOf({ release, frameworkCrds }: PlannedObjects): ServedKind[] {
  return kindsDefinedBy([...(release?.objects ?? []), ...frameworkCrds]);
}

/** A framework's CRD that one of the cluster's releases brings is left to that release. */
export function withoutKinds<Plan extends PlannedObjects>(
  plan: Plan,
  kinds: readonly ServedKind[],
): Plan {
  const brought = new Set(kinds.map(groupKind));
  const frameworkCrds = plan.frameworkCrds.filter(
    (crd) => !kindsDefinedBy([crd]).some((kind) => brought.has(groupKind(kind))),
  );
  return { ...plan, frameworkCrds };
}
