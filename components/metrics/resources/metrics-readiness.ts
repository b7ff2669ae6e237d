import { KubeClient } from "../../../lib/kube/client";
import { waitForObjects } from "../../../lib/kube/readiness";
import { waitUntil } from "../../../lib/kube/wait";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { assertProcessesRun, PARTS, type Part } from "../live/probes";
import { METRICS_NAMESPACE as namespace } from "../model/names";

export interface MetricsReadinessSpec {
  kubeconfig: string;
  /** Where their records and logs are, if they are processes. */
  folder?: string;
  server: boolean;
  prometheus: boolean;
  /** Changes whenever they are changed or restarted, so that the update waits for them again. */
  revision: unknown;
}

/** It includes pulling the images. */
const START_TIMEOUT_MS = 600_000;
const ANSWER_TIMEOUT_MS = 120_000;

async function waitFor(part: Part, client: KubeClient, folder: string | undefined): Promise<void> {
  const targets = part.deployments.map((name) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    namespace,
    name,
  }));
  await waitForObjects(client, part.title, targets, START_TIMEOUT_MS);
  const obstacle = async (): Promise<string | undefined> => {
    if (folder !== undefined) await assertProcessesRun(part, folder);
    return part.obstacle(client);
  };
  await waitUntil(`${part.title} to answer`, obstacle, { timeoutMs: ANSWER_TIMEOUT_MS });
}

export const lifecycle: Lifecycle<MetricsReadinessSpec> = {
  async create(spec) {
    const client = new KubeClient(spec.kubeconfig);
    const parts = PARTS.filter(({ key }) => spec[key]);
    await Promise.all(parts.map((part) => waitFor(part, client, spec.folder)));
    return {};
  },
};
