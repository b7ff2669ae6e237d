import { readFile } from "node:fs/promises";
import { KubeClient } from "../../lib/kube/client";
import { describeUnready, findUnready, type WaitTarget } from "../../lib/kube/readiness";
import type { Check } from "../core/addon";
import type { Finding } from "../core/model/health";
import type { KueueOutput, StackOutputs } from "../core/model/outputs";
import { webhookObstacle } from "./live/readiness";
import { CLUSTER_QUEUE } from "./model/queues";
import { KUEUE_API } from "./model/settings";

async function inactive(client: KubeClient, targets: readonly WaitTarget[]): Promise<string> {
  const active = targets.map((target) => ({ ...target, condition: "Active" }));
  return describeUnready(await findUnready(client, active));
}

/** A queue stays Active after Kueue has died, so the webhook is asked first. */
async function obstacleOn(client: KubeClient, { queue }: KueueOutput): Promise<string> {
  const silence = await webhookObstacle(client);
  if (silence !== undefined) return `Kueue does not answer: ${silence}`;
  if (!queue) return "";
  const { name, namespaces } = queue;
  const local = namespaces.map((namespace) => ({
    ...CLUSTER_QUEUE,
    kind: "LocalQueue",
    name,
    namespace,
  }));
  return inactive(client, [CLUSTER_QUEUE, ...local]);
}

function finding(subject: string, obstacle: string, well: string): Finding[] {
  return [{ subject, status: obstacle ? "failed" : "ok", message: obstacle || well }];
}

/** Whether Kueue answers on the stack's own cluster, and its queues admit work. */
async function checkKueue(client: KubeClient, kueue: KueueOutput): Promise<Finding[]> {
  const queues = kueue.queue ? ", and its queues are Active" : "";
  const well = `${kueue.version} in ${kueue.namespace} answers${queues}.`;
  return finding("Kueue", await obstacleOn(client, kueue), well);
}

/** The same of a worker, and whether the manager reaches it. With `wiring: none` the suite joins them. */
async function checkWorker(
  manager: KubeClient,
  kueue: KueueOutput,
  [name, kubeconfigFile]: [string, string],
): Promise<Finding[]> {
  const kubeconfig = await readFile(kubeconfigFile, "utf8");
  const links = kueue.queue ? [{ apiVersion: KUEUE_API, kind: "MultiKueueCluster", name }] : [];
  const obstacle =
    (await obstacleOn(new KubeClient(kubeconfig), kueue)) || (await inactive(manager, links));
  const joined = kueue.queue ? ", its queues are Active, and the manager reaches it" : "";
  return finding(`worker ${name}`, obstacle, `Its Kueue answers${joined}.`);
}

export function kueueChecks({ kueue, workers = {} }: Partial<StackOutputs> = {}): Check[] {
  if (!kueue) return [];
  return [
    { subject: "Kueue", run: (client) => checkKueue(client, kueue) },
    ...Object.entries(workers).map((worker): Check => ({
      subject: `worker ${worker[0]}`,
      run: (client) => checkWorker(client, kueue, worker),
    })),
  ];
}
