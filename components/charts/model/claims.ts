// Which objects a release may not have, because they are somebody else's or everybody's.
import type { Fault } from "../../../lib/model/errors";
import { identityOf, isCrd, isNamespace, type ServedKind } from "../../../lib/model/kinds";
import { describeObject, type Manifest } from "../../../lib/model/kube-object";
import { isClusterRbac, ORIGINAL_NAME } from "../../../lib/model/rbac/unique";
import { describeRelease, type Release } from "./args";

export interface Claim {
  release: Release;
  objects: readonly Manifest[];
}

export function faultOf({ section, name }: Release, message: string): Fault {
  return { path: [section, name], message };
}

export function crdRemedy(objects: readonly Manifest[]): string {
  return objects.some(isCrd) ? " skipCrds: true leaves out its CRDs." : "";
}

function listed(objects: readonly Manifest[]): string {
  return objects.map(describeObject).join(", ");
}

/** Two releases cannot both have an object: removing one would take it from the other. */
export function clashFaults(claims: readonly Claim[]): Fault[] {
  const holders = new Map<string, Release>();
  return claims.flatMap(({ release, objects }) => {
    const own = objects.filter((object) => !isNamespace(object));
    const byHolder = Map.groupBy(own, (object) => holders.get(identityOf(object)));
    for (const object of byHolder.get(undefined) ?? []) holders.set(identityOf(object), release);
    return [...byHolder].flatMap(([holder, shared]) => {
      if (!holder) return [];
      const both = `Both this and ${describeRelease(holder)} define ${listed(shared)}.`;
      return faultOf(release, `${both} Keep each in one of them.${crdRemedy(shared)}`);
    });
  });
}

/** A chart's ClusterRole cannot have the name of one that its tenant declares. */
export function roleClashFaults({ release, objects }: Claim, declared: readonly string[]): Fault[] {
  return objects
    .filter((object) => isClusterRbac(object) && declared.includes(object.metadata.name))
    .map(({ kind, metadata }) => {
      const name = metadata.annotations?.[ORIGINAL_NAME] ?? metadata.name;
      return faultOf(
        release,
        `Its ${kind} ${name} is also in the tenant's clusterRoles. Rename that one.`,
      );
    });
}

/** A pull request on a shared cluster may have only unique RBAC and what is in its own or shared namespaces. */
export function sharedObjectFaults(
  { release, objects }: Claim,
  namespaces: readonly string[],
  served: readonly ServedKind[],
): Fault[] {
  const { sharedNamespaces = [] } = release.args;
  const isOwn = (object: Manifest): boolean =>
    isClusterRbac(object) ||
    sharedNamespaces.includes(object.metadata.namespace ?? "") ||
    namespaces.includes(
      isNamespace(object) ? object.metadata.name : (object.metadata.namespace ?? ""),
    );
  const isServed = ({ apiVersion, kind }: Manifest): boolean =>
    served.some((known) => known.apiVersion === apiVersion && known.kind === kind);
  const shared = objects.filter((object) => !isOwn(object));
  const unknown = objects.filter((object) => isOwn(object) && !isServed(object));
  const faults: Fault[] = [];
  if (shared.length > 0) {
    const message =
      `A pull request cannot own what the whole cluster shares: ${listed(shared)}. ` +
      "Turn these off in the chart's values or with omit, and install them once from the base stack.";
    const places = [...new Set(shared.flatMap(({ metadata }) => metadata.namespace ?? []))];
    const sharing =
      places.length > 0
        ? ` To let it add objects to other namespaces, set sharedNamespaces: [${places.join(", ")}].`
        : "";
    faults.push(faultOf(release, message + sharing + crdRemedy(shared)));
  } else if (unknown.length > 0) {
    const message = `The cluster does not serve the kinds of ${listed(unknown)}. Install their CRDs from the base stack.`;
    faults.push(faultOf(release, message));
  }
  return faults;
}
