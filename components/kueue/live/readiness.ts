import type { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { describeUnready, findUnready, waitForObjects } from "../../../lib/kube/readiness";
import { waitUntil } from "../../../lib/kube/wait";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import { KUEUE_API, KUEUE_DEPLOYMENT, KUEUE_NAMESPACE } from "../model/settings";

/** Long enough for a cloud node to pull Kueue's image. */
const ROLLOUT_TIMEOUT_MS = 600_000;
const WEBHOOK_TIMEOUT_MS = 180_000;

const CONTROLLER = {
  ...DEPLOYMENT,
  namespace: KUEUE_NAMESPACE,
  name: KUEUE_DEPLOYMENT,
};

/** The CRD's schema lets this through. Only a running Kueue knows that the key is no label. */
const INVALID_FLAVOR = {
  apiVersion: KUEUE_API,
  kind: "ResourceFlavor",
  metadata: { name: "scalebed-probe" },
  spec: { nodeLabels: { "not a label": "" } },
};

/** Why Kueue's webhooks do not answer; undefined when they do. It is a dry run. */
export function webhookObstacle(client: KubeClient): Promise<string | undefined> {
  return client.create(INVALID_FLAVOR, { dryRun: true }).then(
    () => "its webhook lets an invalid ResourceFlavor through",
    (error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      return error.message.includes("denied the request") ? undefined : error.message;
    },
  );
}

/** Why the stack's Kueue does not work now; undefined when it does. */
export async function kueueObstacle(client: KubeClient): Promise<string | undefined> {
  return describeUnready(await findUnready(client, [CONTROLLER])) || webhookObstacle(client);
}

export async function waitForKueue(client: KubeClient): Promise<void> {
  const goal = `Kueue on ${client.connection.context}`;
  await waitForObjects(client, goal, [CONTROLLER], ROLLOUT_TIMEOUT_MS);
  await waitUntil(goal, () => webhookObstacle(client), { timeoutMs: WEBHOOK_TIMEOUT_MS });
}
