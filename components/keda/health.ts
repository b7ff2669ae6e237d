import type { KubeClient } from "../../lib/kube/client";
import { describeObject } from "../../lib/model/kube-object";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import type { Check, LiveStack } from "../core/addon";
import type { Finding } from "../core/model/health";
import { ownerSelector, type Owner } from "../core/model/marks";
import { runCanary } from "./live/canary";
import { metricsObstacle } from "./live/probes";
import { readKedaState } from "./live/state";
import { verdictOn } from "./live/verdict";
import { kedaDifferences, type KedaWish } from "./model/decision";
import { EXTERNAL_METRICS } from "./model/state";
import type { KedaStack } from "./schema";

/** Whether KEDA is there, is the one that was asked for, and answers for metrics. */
async function checkKeda(
  client: KubeClient,
  owner: Owner,
  wanted: Pick<KedaWish, "version" | "namespace">,
): Promise<Finding[]> {
  const failed = (message: string): Finding[] => [{ subject: "KEDA", status: "failed", message }];
  const state = await readKedaState(client, owner);
  if (state.is === "absent") return failed("The cluster has no KEDA.");
  const health = state.is === "ours" ? state.health : state;
  if ("problem" in health) return failed(`${health.problem} ${health.remedy}`);

  const { version, namespace, managedBy } = health.found;
  const obstacle = await metricsObstacle(client, namespace);
  if (obstacle !== undefined) return failed(obstacle);
  const differences = kedaDifferences(health, wanted);
  return [
    {
      subject: "KEDA",
      status: differences.length > 0 ? "warning" : "ok",
      message: [
        `${version} in ${namespace}, managed by ${managedBy}, serves metrics.`,
        ...differences,
      ].join(" "),
    },
  ];
}

/** KEDA's objections to the stack's ScaledObjects and ScaledJobs, those of its charts too. */
async function checkScalers(client: KubeClient, owner: Owner): Promise<Finding[]> {
  const labelSelector = ownerSelector(owner);
  const scalers = await Promise.all(
    ["ScaledObject", "ScaledJob"].map((kind) =>
      client.list({ ...SCALED_OBJECT, kind, labelSelector }),
    ),
  );
  const findings = scalers.flat().map(async (scaler): Promise<Finding[]> => {
    const { is, reason } = await verdictOn(client, scaler);
    if (is === "ready") return [];
    const subject = describeObject(scaler);
    return is === "invalid"
      ? [{ subject, status: "failed", message: `KEDA rejects it: ${reason}` }]
      : [{ subject, status: "warning", message: `It is not ready: ${reason}` }];
  });
  return (await Promise.all(findings)).flat();
}

export function kedaChecks(
  { keda, pr }: Pick<KedaStack, "keda" | "pr">,
  { owner, outputs }: LiveStack,
): Check[] {
  // Before its first `up`, a stack needs to find only a KEDA that it may not install.
  const mustBeThere = keda.mode !== "none" && (pr !== undefined || keda.mode === "existing");
  if (!(outputs ? outputs.keda : mustBeThere)) return [];
  return [
    {
      subject: "KEDA",
      apiService: EXTERNAL_METRICS,
      run: (client) => checkKeda(client, owner, keda),
    },
    { subject: "ScaledObjects", run: (client) => checkScalers(client, owner) },
  ];
}

/** Has KEDA scale a Deployment from zero, unless it is known to be broken. */
export async function exerciseKeda(
  client: KubeClient,
  { owner, outputs: { keda, tenants } }: Required<LiveStack>,
  found: readonly Finding[],
): Promise<Finding[]> {
  const answers = found.some(({ subject, status }) => subject === "KEDA" && status !== "failed");
  if (!keda || !answers) return [];
  const [ofTenant] = Object.values(tenants).flatMap(({ namespaces }) => Object.values(namespaces));
  const namespace = ofTenant ?? (keda.managedBy === "scalebed" ? keda.namespace : "default");
  return [await runCanary(client, { owner, namespace })];
}
