// Whether metrics-server and Prometheus answer. Both are asked through the API server.
import { Daemons } from "../../../lib/host/daemons";
import type { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { API_SERVICE, outageOf, type ApiService } from "../../../lib/model/api-services";
import {
  METRICS_NAMESPACE,
  PROMETHEUS,
  PROMETHEUS_TLS,
  RESOURCE_METRICS,
  SERVER,
} from "../model/names";

export interface Part {
  /** Its key in `scalebed:metrics`. */
  key: "server" | "prometheus";
  title: string;
  deployments: string[];
  /** Why it does not answer; undefined when it does. */
  obstacle(client: KubeClient): Promise<string | undefined>;
}

async function refusalOf({ connection }: KubeClient, path: string): Promise<string | undefined> {
  try {
    await connection.text("GET", path, { timeoutMs: 10_000 });
    return undefined;
  } catch (error) {
    if (error instanceof KubeError) return error.message;
    throw error;
  }
}

export const PARTS: readonly Part[] = [
  {
    key: "server",
    title: "metrics-server",
    deployments: [SERVER],
    async obstacle(client) {
      const api = await client.get<ApiService>({ ...API_SERVICE, name: RESOURCE_METRICS });
      if (!api) return `The cluster has no APIService ${RESOURCE_METRICS}.`;
      return outageOf(api) ?? refusalOf(client, "/apis/metrics.k8s.io/v1beta1");
    },
  },
  {
    key: "prometheus",
    title: "Prometheus",
    deployments: [PROMETHEUS, PROMETHEUS_TLS],
    async obstacle(client) {
      const ask = (scheme: string): Promise<string | undefined> =>
        refusalOf(
          client,
          `/api/v1/namespaces/${METRICS_NAMESPACE}/services/${scheme}:${PROMETHEUS}:${scheme}/proxy/-/ready`,
        );
      return (await ask("http")) ?? ask("https");
    },
  },
];

/** Fails with its last lines if a process that was started in this folder has exited. */
export async function assertProcessesRun({ deployments }: Part, folder: string): Promise<void> {
  const daemons = new Daemons(folder);
  const started = await daemons.names();
  await daemons.assertRunning(deployments.filter((name) => started.includes(name)));
}
