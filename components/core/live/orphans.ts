import pMap from "p-map";
import { refOf, type KubeClient, type ListQuery } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { messageOf, ScalebedError } from "../../../lib/model/errors";
import { NAMESPACE } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { RBAC_API } from "../../../lib/model/rbac/api";
import { Mark, ownerOf } from "../model/marks";
import {
  expiredNamespaces,
  orphanedLeases,
  orphanedObjects,
  type Orphan,
  type SweepScope,
} from "../model/orphans";
import { isRenewed, isRunLease, RUN_LEASES, type RunLease } from "../model/run-lease";
import { serverTime } from "./run-lease";

export const rbac = (kind: string): ListQuery => ({
  apiVersion: RBAC_API,
  kind,
});

/** What became of one thing that a sweep found. */
export interface Swept {
  kind: string;
  name: string;
  outcome: "removed" | "would remove" | "kept" | "failed";
  reason: string;
}

/** Lists page by page and keeps only what identifies each object, so that memory stays small. */
export async function listMetadata(client: KubeClient, query: ListQuery): Promise<KubeObject[]> {
  const all: KubeObject[] = [];
  for await (const { items } of client.pages(query)) {
    for (const { apiVersion, kind, metadata } of items) {
      all.push({ apiVersion, kind, metadata: { ...metadata, ...{ managedFields: undefined } } });
    }
  }
  return all;
}

/** Call it after listing the objects to be judged: a namespace is older than whatever depends on it. */
export async function listNamespaces(client: KubeClient): Promise<KubeObject[]> {
  const namespaces = await listMetadata(client, NAMESPACE);
  // A proxy may show each user only some of them, and the rest would look deleted.
  if (namespaces.some(({ metadata }) => metadata.name === "kube-system")) return namespaces;
  throw new ScalebedError(
    `${client.connection.server} lists no kube-system, so its namespaces are not all visible.`,
  );
}

/** Credentials that may not list leases still sweep the rest. */
async function listRunLeases(client: KubeClient): Promise<RunLease[]> {
  const leases = await client
    .list<RunLease>({ ...RUN_LEASES, labelSelector: Mark.format })
    .catch((error: unknown) => {
      if (hasStatus(error, 403)) return [];
      throw error;
    });
  return leases.filter(isRunLease);
}

/** Our expired namespaces, and our ClusterRoles, bindings and leases that have outlived their stack. */
export async function findOrphans(client: KubeClient, given: SweepScope): Promise<Orphan[]> {
  const marked = await Promise.all(
    ["ClusterRoleBinding", "ClusterRole"].map((kind) =>
      listMetadata(client, { ...rbac(kind), labelSelector: Mark.format }),
    ),
  );
  const namespaces = await listNamespaces(client);
  // Last, since a run takes its lease before it makes anything else.
  const now = await serverTime(client);
  const leases = await listRunLeases(client);
  const running = leases
    .flatMap((lease) => (isRenewed(lease, now) && ownerOf(lease)) || [])
    .filter(({ project }) => project === given.project);
  const scope = { ...given, tracked: new Set([...given.tracked, ...running.map((o) => o.stack)]) };
  const expired = expiredNamespaces(namespaces, scope);
  const without = (objects: KubeObject[], orphans: Orphan[]): KubeObject[] => {
    const going = new Set(orphans.map(({ object }) => object));
    return objects.filter((object) => !going.has(object));
  };
  const staying = without(namespaces, expired);
  const roles = orphanedObjects(marked.flat(), staying, scope);
  const rest = [...staying, ...without(marked.flat(), roles)];
  return [...expired, ...roles, ...orphanedLeases(leases, rest, scope)];
}

export function swept(
  { object, reason }: Orphan,
  outcome: Swept["outcome"],
  instead?: string,
): Swept {
  return { kind: object.kind, name: object.metadata.name, outcome, reason: instead ?? reason };
}

/** The server deletes it only as it was when we judged it, so a renewal in between wins. */
async function remove(client: KubeClient, orphan: Orphan): Promise<Swept> {
  const { uid, resourceVersion } = orphan.object.metadata;
  try {
    const body = { propagationPolicy: "Background", preconditions: { uid, resourceVersion } };
    await client.connection.text("DELETE", await client.pathOf(refOf(orphan.object)), { body });
  } catch (error) {
    if (hasStatus(error, 409)) return swept(orphan, "kept", "it changed during the sweep");
    if (!hasStatus(error, 404)) return swept(orphan, "failed", messageOf(error));
  }
  return swept(orphan, "removed");
}

/** Carries on past failures. A stack that keeps a namespace also keeps its other objects. */
export async function removeOrphans(
  client: KubeClient,
  orphans: readonly Orphan[],
): Promise<Swept[]> {
  const kept = new Map<string | undefined, string>();
  const report: Swept[] = [];
  for (const namespacesTurn of [true, false]) {
    const batch = orphans.filter(({ object }) => (object.kind === "Namespace") === namespacesTurn);
    const attempt = async (orphan: Orphan): Promise<Swept> => {
      const survivor = namespacesTurn ? undefined : kept.get(orphan.stack);
      if (survivor) return swept(orphan, "kept", `${survivor} of its stack stays`);
      const result = await remove(client, orphan);
      if (namespacesTurn && result.outcome !== "removed")
        kept.set(orphan.stack, describeObject(orphan.object));
      return result;
    };
    report.push(...(await pMap(batch, attempt, { concurrency: 8 })));
  }
  return report;
}
