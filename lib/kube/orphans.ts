import pMap from "p-map";
import { messageOf, ScalebedError } from "../model/errors";
import { describeObject, type KubeObject } from "../model/kube-object";
import { Mark } from "../model/marks";
import { NAMESPACE } from "../model/namespace";
import { expiredNamespaces, orphanedObjects, type Orphan, type SweepScope } from "../model/orphans";
import { RBAC_API } from "../model/rbac/api";
import { refOf, type KubeClient, type ListQuery } from "./client";
import { hasStatus } from "./errors";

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

/** Our expired namespaces, and our ClusterRoles and bindings that have outlived their stack. */
export async function findOrphans(client: KubeClient, scope: SweepScope): Promise<Orphan[]> {
  const marked = await Promise.all(
    ["ClusterRoleBinding", "ClusterRole"].map((kind) =>
      listMetadata(client, { ...rbac(kind), labelSelector: Mark.format }),
    ),
  );
  const namespaces = await listNamespaces(client);
  const expired = expiredNamespaces(namespaces, scope);
  const going = new Set(expired.map(({ object }) => object));
  const staying = namespaces.filter((namespace) => !going.has(namespace));
  return [...expired, ...orphanedObjects(marked.flat(), staying, scope)];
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
