// Which objects on a cluster a sweep may remove.
import type { KubeObject } from "../../../lib/model/kube-object";
import { dependentsOf } from "./dependents";
import { isExpired } from "./expiry";
import { describeOwner, Mark, MARKS_FORMAT, ownerOf, TENANT_LABEL, type Owner } from "./marks";

export interface Orphan {
  object: KubeObject;
  reason: string;
  /** The stack whose marks it carries. */
  stack?: string;
}

export interface SweepScope {
  project: string;
  /** Stacks that have state. Only their own `down` removes what is theirs. */
  tracked: ReadonlySet<string>;
  now: number;
}

/** Marks of a later format may mean something that we do not know. */
function untrackedOwner(object: KubeObject, { project, tracked }: SweepScope): Owner | undefined {
  const owner = ownerOf(object);
  const isReadable = Number(object.metadata.labels?.[Mark.format]) <= Number(MARKS_FORMAT);
  return isReadable && owner?.project === project && !tracked.has(owner.stack) ? owner : undefined;
}

const expiryOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[Mark.expiresAt];

/** Our expired namespaces, except those of a stack that a live one stands on. */
export function expiredNamespaces(namespaces: readonly KubeObject[], scope: SweepScope): Orphan[] {
  const isDue = (namespace: KubeObject): boolean =>
    untrackedOwner(namespace, scope) !== undefined && isExpired(expiryOf(namespace), scope.now);
  const staying = namespaces.filter((namespace) => ownerOf(namespace) && !isDue(namespace));
  return namespaces.filter(isDue).flatMap((object) => {
    const owner = ownerOf(object);
    if (!owner || object.metadata.deletionTimestamp) return [];
    if (dependentsOf(owner, staying, { ownsCluster: false }).length > 0) return [];
    return { object, stack: owner.stack, reason: `it expired at ${expiryOf(object) ?? ""}` };
  });
}

/**
 * Our cluster-scoped objects whose stack has no namespace among `staying`. Only a tenant's or a pull
 * request's count: any other stack may be alive in another backend with no namespace at all.
 */
export function orphanedObjects(
  objects: readonly KubeObject[],
  staying: readonly KubeObject[],
  scope: SweepScope,
): Orphan[] {
  const live = new Set(
    staying.flatMap((namespace) => {
      const owner = ownerOf(namespace);
      return owner && !namespace.metadata.deletionTimestamp ? describeOwner(owner) : [];
    }),
  );
  const names = new Set(staying.map(({ metadata }) => metadata.name));
  return objects.flatMap((object) => {
    const owner = untrackedOwner(object, scope);
    if (!owner || live.has(describeOwner(owner))) return [];
    const { labels, ownerReferences = [] } = object.metadata;
    const homes = ownerReferences.filter(({ kind }) => kind === "Namespace");
    // Kubernetes removes it with that namespace.
    if (homes.some(({ name }) => names.has(name))) return [];
    const livedInNamespace =
      homes.length > 0 || labels?.[TENANT_LABEL] || /-pr-\d+$/.test(owner.stack);
    if (!livedInNamespace) return [];
    return {
      object,
      stack: owner.stack,
      reason: `its stack ${owner.stack} has no namespace and no state`,
    };
  });
}

/** A dead run's lease stays with its stack's other objects: it is what lets the next run adopt them. */
export function orphanedLeases(
  leases: readonly KubeObject[],
  staying: readonly KubeObject[],
  scope: SweepScope,
): Orphan[] {
  const left = new Set(
    staying.flatMap((object) => {
      const owner = ownerOf(object);
      return owner && !object.metadata.deletionTimestamp ? describeOwner(owner) : [];
    }),
  );
  return leases.flatMap((object) => {
    const owner = untrackedOwner(object, scope);
    if (!owner || left.has(describeOwner(owner))) return [];
    const { stack } = owner;
    return { object, stack, reason: `the run of ${stack} is dead, and has left nothing else` };
  });
}

/** The namespace of the Helm release that made the object, if one did. */
export function releaseNamespaceOf({ metadata }: KubeObject): string | undefined {
  const { labels = {}, annotations = {} } = metadata;
  const isHelms =
    labels["app.kubernetes.io/managed-by"] === "Helm" && annotations["meta.helm.sh/release-name"];
  return (isHelms && annotations["meta.helm.sh/release-namespace"]) || undefined;
}
