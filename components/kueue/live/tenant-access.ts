import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import type { ServedKind } from "../../../lib/model/kinds";
import { groupOf } from "../../../lib/model/kube-object";
import { RBAC_API, READ, type PolicyRule } from "../../../lib/model/rbac/api";
import { KUEUE_GROUP } from "../model/settings";

/** To read only: who may write a LocalQueue or a Workload may take any ClusterQueue's quota. */
const KUEUE_RULES: PolicyRule[] = [
  {
    apiGroups: [KUEUE_GROUP],
    resources: ["localqueues", "localqueues/status", "workloads", "workloads/status"],
    verbs: READ,
  },
  {
    apiGroups: [`visibility.${KUEUE_GROUP}`],
    resources: ["localqueues/pendingworkloads"],
    verbs: READ,
  },
];

/**
 * Tenants get to read their queues: where the stack adds Kueue, or where a standing cluster
 * has it and these credentials may grant that.
 */
export async function queueRules(
  addedKinds: readonly ServedKind[],
  client?: KubeClient,
): Promise<PolicyRule[]> {
  if (addedKinds.some(({ apiVersion }) => groupOf(apiVersion) === KUEUE_GROUP)) return KUEUE_RULES;
  if (!client) return [];
  const metadata = { name: "scalebed-queue-access", namespace: "default" };
  const role = { apiVersion: RBAC_API, kind: "Role", metadata, rules: KUEUE_RULES };
  try {
    await client.connection.text("GET", `/apis/${KUEUE_GROUP}`);
    await client.create(role, { dryRun: true });
    return KUEUE_RULES;
  } catch (error) {
    if (hasStatus(error, 403, 404)) return [];
    throw error;
  }
}
