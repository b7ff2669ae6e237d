import { readFileSync } from "node:fs";
import path from "node:path";
import { Daemons } from "../../lib/host/daemons";
import { isAlive, type ProcessIdentity } from "../../lib/host/process-identity";
import { KubeClient } from "../../lib/kube/client";
import { waitUntil } from "../../lib/kube/wait";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import { DEPLOYMENT } from "../../lib/model/workloads";
import type { Project } from "./project";
import { idleDeployment } from "./workloads";

/** An administrator's client for a stack that is up. */
export function clientOf(project: Project, stack: string): KubeClient {
  const file = path.join(project.home, "stacks", stack, "kubeconfigs", "admin");
  return new KubeClient(readFileSync(file, "utf8"));
}

/** The recorded processes of a stack's cluster, by name. */
export async function processesOf(
  project: Project,
  stack: string,
): Promise<Record<string, ProcessIdentity>> {
  const daemons = new Daemons(path.join(project.home, "stacks", stack, "clusters", "cluster"));
  const read = (name: string) => JSON.parse(readFileSync(daemons.recordFile(name), "utf8"));
  return Object.fromEntries((await daemons.names()).map((name) => [name, read(name)]));
}

/** Ends processes as a crash or a reboot would: their records stay. */
export async function crash(processes: ProcessIdentity[]): Promise<void> {
  for (const { pid } of processes.filter(isAlive)) process.kill(pid, "SIGKILL");
  await waitUntil("them to die", async () => (processes.some(isAlive) ? "alive" : undefined), {
    timeoutMs: 30_000,
  });
}

/** Two windows that overlap, so that one is open whenever the test runs. */
export function cronTriggers(replicas: number) {
  return [
    ["0 0 * * *", "0 13 * * *"],
    ["0 12 * * *", "0 1 * * *"],
  ].map(([start, end]) => ({
    type: "cron",
    metadata: { timezone: "UTC", start, end, desiredReplicas: String(replicas) },
  }));
}

/** Has KEDA scale a new Deployment from 0 to 2, which takes the operator, the adapter and the HPA. */
export async function scaleWithKeda(
  client: KubeClient,
  namespace: string,
  name: string,
): Promise<void> {
  const metadata = { name, namespace };
  await client.create(idleDeployment(name, namespace));
  const triggers = cronTriggers(2);
  await client.create({
    ...SCALED_OBJECT,
    metadata,
    spec: { scaleTargetRef: { name }, pollingInterval: 1, triggers },
  });
  const obstacle = async () => {
    const { spec } = await client.get<any>({
      ...DEPLOYMENT,
      ...metadata,
    });
    return spec.replicas === 2 ? undefined : `${spec.replicas} replicas`;
  };
  await waitUntil(`KEDA to scale ${name}`, obstacle, { timeoutMs: 180_000 });
}
