import type { ServedKind } from "../../../lib/model/kinds";
import { groupOf } from "../../../lib/model/kube-object";
import { KUEUE_GROUP } from "../model/settings";
import { RBAC_API } from "../../../lib/model/rbac/api";
import { KUEUE_RULES } from "../../tenants/model/objects";
import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";

/**
 * Whether tenants get to read their queues: where the stack adds Kueue, or where a standing cluster
 * has it and these credentials may grant that.
 */
export async function grantsQueueAccess(
  addedKinds: readonly ServedKind[],
  client: KubeClient | undefined,
): Promise<boolean> {
  if (addedKinds.some(({ apiVersion }) => groupOf(apiVersion) === KUEUE_GROUP)) return true;
  if (!client) return false;
  const metadata = { name: "scalebed-queue-access", namespace: "default" };
  const role = { apiVersion: RBAC_API, kind: "Role", metadata, rules: KUEUE_RULES };
  try {
    await client.connection.text("GET", `/apis/${KUEUE_GROUP}`);
    await client.create(role, { dryRun: true });
    return true;
  } catch (error) {
    if (hasStatus(error, 403, 404)) return false;
    throw error;
  }
}
