// Which logs a pod has, and how to ask for one.
import type { IncomingMessage } from "node:http";
import type { KubeClient } from "../../lib/kube/client";
import type { KubeObject } from "../../lib/model/kube-object";
import { POD } from "../../lib/model/pod";
import type { PodReport } from "../../lib/model/pod-trouble";

const MOST_LINES = 5000;

/** kwok's nodes have no kubelet, and their pods execute nothing. */
export function isFakeNode({ kind, metadata }: KubeObject): boolean {
  return kind === "Node" && Boolean(metadata.annotations?.["kwok.x-k8s.io/node"]);
}

export interface Log {
  pod: PodReport;
  container: string;
  /** Of the run before the last restart. */
  previous: boolean;
}

export function logsOf(pod: PodReport): Log[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].flatMap(({ name, state, lastState }) => [
    ...((state?.running ?? state?.terminated) ? [{ pod, container: name, previous: false }] : []),
    ...(lastState?.terminated ? [{ pod, container: name, previous: true }] : []),
  ]);
}

export function fileOf({ container, previous }: Log): string {
  return `${container}${previous ? ".previous" : ""}.log`;
}

/** The last lines of a log. */
export async function openLog(
  client: KubeClient,
  { pod, container, previous }: Log,
  options: { query: Record<string, string>; signal: AbortSignal; timeoutMs: number },
): Promise<IncomingMessage> {
  const query = {
    container,
    previous: String(previous),
    timestamps: "true",
    tailLines: String(MOST_LINES),
    ...options.query,
  };
  const path = `${await client.pathOf({ ...POD, ...pod.metadata })}/log`;
  return client.connection.stream("GET", path, { ...options, query });
}
