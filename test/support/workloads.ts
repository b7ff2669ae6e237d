import type { KubeClient } from "../../lib/kube/client";
import { NODE, type Node } from "../../lib/model/node";
import { POD, type Pod } from "../../lib/model/pod";
import { POOL_LABEL } from "../../components/pools/model/pools";
import type { ResourceList } from "../../lib/model/quantity";

/** A pod's spec with one container. Its limits stand in for its requests. */
export function podSpec(limits: ResourceList = {}, more: object = {}): any {
  return { containers: [{ name: "main", image: "none", resources: { limits } }], ...more };
}

export function pod(name: string, spec: any, labels: Record<string, string> = {}): any {
  return { ...POD, metadata: { name, namespace: "default", labels }, spec };
}

export function workload(
  kind: string,
  name: string,
  spec: any,
  replicas?: number,
  namespace = "default",
): any {
  const labels = { app: name };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { name, namespace },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** A Deployment at 0 replicas, for an autoscaler to wake. */
export function idleDeployment(name: string, namespace: string, spec = podSpec()): any {
  return workload("Deployment", name, spec, 0, namespace);
}

/** A node with room for anything, which kwok keeps Ready. */
export function kwokNode(name: string, more: ResourceList = {}): any {
  const room = { cpu: "64", memory: "256Gi", pods: "110", ...more };
  const metadata = {
    name,
    labels: { "kubernetes.io/os": "linux" },
    annotations: { "kwok.x-k8s.io/node": "fake" },
  };
  return { ...NODE, metadata, status: { capacity: room, allocatable: room } };
}

export function nodesOf(client: KubeClient, pool: string): Promise<Node[]> {
  return client.list<Node>({ ...NODE, labelSelector: `${POOL_LABEL}=${pool}` });
}

export function runningPods(client: KubeClient, app: string): Promise<Pod[]> {
  const query = { labelSelector: `app=${app}`, fieldSelector: "status.phase=Running" };
  return client.list<Pod>({ ...POD, namespace: "default", ...query });
}
