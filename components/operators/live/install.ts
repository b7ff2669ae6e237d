import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { waitUntil } from "../../../lib/kube/wait";
import { ScalebedError } from "../../../lib/model/errors";
import { conditionOf, describeObject } from "../../../lib/model/kube-object";
import type { OperatorRequest } from "../model/operators";
import {
  CSV,
  csvProblem,
  currentPlan,
  subscriptionRef,
  type Csv,
  type InstallPlan,
  type Subscription,
} from "./olm";

/** An operator that has been subscribed to. `csv` is the pinned build. */
export interface Installation extends OperatorRequest {
  csv?: string;
}

/** Why the operator is not at work, if it is not. */
export async function installProblem(
  client: KubeClient,
  installation: Installation,
): Promise<string | undefined> {
  const { namespace, csv: pinned } = installation;
  const subscription = await client.get<Subscription>(subscriptionRef(installation));
  if (!subscription) return "its Subscription is gone";
  const name = pinned ?? subscription.status?.installedCSV;
  const csv = name ? await client.get<Csv>({ ...CSV, namespace, name }) : undefined;
  if (csv) return csvProblem(csv);
  const unresolved = conditionOf(subscription, "ResolutionFailed");
  return (unresolved?.status === "True" && unresolved.message) || "OLM has not installed it";
}

/** Approves the plan only if it installs `csv` and nothing else. */
async function approve(client: KubeClient, plan: InstallPlan, csv: string): Promise<void> {
  const { approved, clusterServiceVersionNames: names } = plan.spec;
  if (approved || !names.includes(csv)) return;
  const others = names.filter((name) => name !== csv);
  if (others.length > 0) {
    throw new ScalebedError(
      `${describeObject(plan)} would also install ${others.join(", ")}, so it is not approved. ` +
        "OLM makes one plan for a whole namespace: move the other Subscriptions out of it.",
    );
  }
  const { resourceVersion } = plan.metadata;
  await client
    .patch(refOf(plan), { metadata: { resourceVersion }, spec: { approved: true } })
    .catch((error: unknown) => {
      // The plan changed after it was read, and is judged anew on the next round.
      if (!hasStatus(error, 404, 409)) throw error;
    });
}

/** Sees the Subscription through to a running operator. An upgrade that is on offer stays waiting. */
export function install(
  client: KubeClient,
  installation: Installation,
  timeoutMs = 15 * 60_000,
): Promise<void> {
  const { operator, csv } = installation;
  const step = async (): Promise<string | undefined> => {
    const problem = await installProblem(client, installation);
    if (!problem) return undefined;
    const subscription = await client.get<Subscription>(subscriptionRef(installation));
    const plan = subscription && (await currentPlan(client, subscription));
    if (plan?.status?.phase === "Failed") {
      const reason = plan.status.message ?? conditionOf(plan, "Installed")?.message ?? problem;
      throw new ScalebedError(`OLM could not install ${operator.title}: ${reason}`);
    }
    if (plan && csv) await approve(client, plan, csv);
    return problem;
  };
  return waitUntil(operator.title, step, { timeoutMs, intervalMs: 500 });
}
