import type { KubeClient } from "../../../lib/kube/client";
import {
  describeUnready,
  findUnready,
  waitForObjects,
  type WaitTarget,
} from "../../../lib/kube/readiness";
import { waitUntil } from "../../../lib/kube/wait";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import type { Owner } from "../../core/model/marks";
import { metricsObstacle, webhookObstacle, withConflictProbe } from "./probes";

/** Long enough for a cloud node to pull KEDA's images. */
const ROLLOUT_TIMEOUT_MS = 600_000;
const PROBE_TIMEOUT_MS = 180_000;

export interface KedaInstallation {
  namespace: string;
  /** Deployments that must have rolled out. After an upgrade, the old pods would still answer. */
  deployments: string[];
  hasWebhook: boolean;
}

function rollouts({ namespace, deployments }: KedaInstallation): WaitTarget[] {
  return deployments.map((name) => ({
    ...DEPLOYMENT,
    namespace,
    name,
  }));
}

/** Why KEDA does not work now; undefined when it does. It changes nothing in the cluster. */
export async function kedaObstacle(
  client: KubeClient,
  keda: KedaInstallation,
): Promise<string | undefined> {
  const unready = await findUnready(client, rollouts(keda));
  if (unready.length > 0) return describeUnready(unready);
  return (
    (await metricsObstacle(client, keda.namespace)) ??
    (keda.hasWebhook ? await webhookObstacle(client, keda.namespace) : undefined)
  );
}

/** Returns when external metrics are served and the webhook refuses a conflicting ScaledObject. */
export async function waitForKeda(
  client: KubeClient,
  keda: KedaInstallation,
  owner: Owner,
): Promise<void> {
  const goal = `KEDA in ${keda.namespace}`;
  const wait = (obstacle: () => Promise<string | undefined>): Promise<void> =>
    waitUntil(goal, obstacle, { timeoutMs: PROBE_TIMEOUT_MS });
  await waitForObjects(client, goal, rollouts(keda), ROLLOUT_TIMEOUT_MS);
  await Promise.all([
    wait(() => metricsObstacle(client, keda.namespace)),
    keda.hasWebhook && withConflictProbe(client, keda.namespace, owner, wait),
  ]);
}
