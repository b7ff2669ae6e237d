import { randomUUID } from "node:crypto";
import type { PoolSummary } from "../components/core/model/cluster-profile";
import { POOL_LABEL } from "../components/pools/model";
import { refOf, type KubeClient } from "../lib/kube/client";
import { waitUntil } from "../lib/kube/wait";
import { NAMESPACE } from "../lib/model/kinds";
import type { KubeObject } from "../lib/model/kube-object";
import { NODE } from "../lib/model/node";
import { DEPLOYMENT } from "../lib/model/workloads";
import { serveQueue } from "./queue";
import { APP, gpuWorkload } from "./workload";

interface Counts {
  replicas: number;
  running: number;
  nodes: number;
}

interface Deployment extends KubeObject {
  spec: { replicas: number };
  status?: { readyReplicas?: number };
}

async function count(client: KubeClient, namespace: string, pool: string): Promise<Counts> {
  const [deployment, nodes] = await Promise.all([
    client.get<Deployment>({ ...DEPLOYMENT, namespace, name: APP }),
    client.list({ ...NODE, labelSelector: `${POOL_LABEL}=${pool}` }),
  ]);
  return {
    replicas: deployment?.spec.replicas ?? 0,
    running: deployment?.status?.readyReplicas ?? 0,
    nodes: nodes.length,
  };
}

/** Lets KEDA take a GPU Deployment from 0 to 3 replicas and back, printing each change that it sees. */
export async function scaleFromZero(
  client: KubeClient,
  name: string,
  pool: PoolSummary,
): Promise<void> {
  const namespace = `demo-${randomUUID().slice(0, 8)}`;
  const began = Date.now();
  let shown = "";
  const follow = (goal: string, reached: (counts: Counts) => boolean): Promise<void> =>
    waitUntil(
      goal,
      async () => {
        const counts = await count(client, namespace, name);
        const line = `replicas ${counts.replicas}   running ${counts.running}   ${name} nodes ${counts.nodes}`;
        if (line !== shown)
          console.log(`  ${((Date.now() - began) / 1000).toFixed(1).padStart(5)} s   ${line}`);
        shown = line;
        return reached(counts) ? undefined : line;
      },
      { timeoutMs: 300_000 },
    );

  const queue = await serveQueue();
  const home = await client.create({
    ...NAMESPACE,
    metadata: { name: namespace },
  });
  try {
    for (const object of gpuWorkload(namespace, pool, queue.url)) await client.create(object);
    console.log("\nNo request is waiting:");
    await follow("an idle start", ({ replicas }) => replicas === 0);
    console.log("Three requests arrive. KEDA scales the GPU Deployment, and its pool grows:");
    queue.waiting = 3;
    await follow("3 running replicas", ({ running }) => running === 3);
    console.log("The queue empties. Replicas go, and after scaleDownAfter so do the nodes:");
    queue.waiting = 0;
    await follow("the way back to 0", ({ replicas, nodes }) => replicas === 0 && nodes <= pool.min);
  } finally {
    queue.close();
    await client.delete(refOf(home));
  }
}
