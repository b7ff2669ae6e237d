import { readFileSync } from "node:fs";
import path from "node:path";
import { KubeClient } from "../../lib/kube/client";
import { POD } from "../../lib/model/pod";
import { DEPLOYMENT } from "../../lib/model/workloads";
import type { Project } from "./project";

export const JOB = { apiVersion: "batch/v1", kind: "Job" };
export const kueueKind = (kind: string) => ({ apiVersion: "kueue.x-k8s.io/v1beta2", kind });

export const QUEUED = { "kueue.x-k8s.io/queue-name": "scalebed" };

/** An administrator's client for a worker of a stack that is up. */
export function workerOf(project: Project, stack: string, worker: string): KubeClient {
  const file = path.join(project.home, "stacks", stack, "kubeconfigs", `worker-${worker}`);
  return new KubeClient(readFileSync(file, "utf8"));
}

/** The kubeconfig by which a manager reaches a worker. */
export async function linkOf(manager: KubeClient, worker: string): Promise<string> {
  const name = `scalebed-worker-${worker}`;
  const secret = await manager.get<any>({
    apiVersion: "v1",
    kind: "Secret",
    namespace: "kueue-system",
    name,
  });
  return Buffer.from(secret.data.kubeconfig, "base64").toString();
}

export function podSpec(resources: Record<string, string> = { cpu: "1" }, container: object = {}) {
  const app = { name: "app", image: "app", resources: { requests: resources, limits: resources } };
  return { terminationGracePeriodSeconds: 1, containers: [{ ...app, ...container }] };
}

export function queuedDeployment(
  name: string,
  namespace: string,
  replicas: number,
  spec = podSpec(),
) {
  const labels = { app: name };
  return {
    ...DEPLOYMENT,
    metadata: { name, namespace, labels: QUEUED },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

export function queuedJob(name: string, namespace: string, spec = podSpec()) {
  return {
    ...JOB,
    metadata: { name, namespace, labels: QUEUED },
    spec: { template: { spec: { ...spec, restartPolicy: "Never" } } },
  };
}

/** The phase of each pod with the label `app`, by name. */
export async function phasesOf(client: KubeClient, app: string): Promise<Record<string, string>> {
  const pods = await client.list<any>({ ...POD, labelSelector: `app=${app}` });
  return Object.fromEntries(pods.map(({ metadata, status }) => [metadata.name, status.phase]));
}
