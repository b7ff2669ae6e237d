import type { PoolArgs } from "../components/core/model/cluster-profile";
import { startPools } from "../components/pools/host/daemon";
import { POOL_LABEL, resolvePools } from "../components/pools/model/pools";
import { refOf } from "../lib/kube/client";
import { waitUntil } from "../lib/kube/wait";
import { startTestCluster, type TestCluster } from "../test/support/control-plane";
import { podSpec, workload } from "../test/support/workloads";
import { seconds } from "./harness";

/** Runs `work` on a new local cluster that has these pools. */
export async function withPools<T>(
  pools: Record<string, PoolArgs>,
  work: (cluster: TestCluster) => Promise<T>,
): Promise<T> {
  const cluster = await startTestCluster({ kwok: true });
  try {
    const { folder, kubeconfig } = cluster;
    const all = resolvePools({ ...pools, warm: { min: 1, max: 1 } });
    await startPools({
      folder,
      kubeconfig,
      pools: all,
      scaleDownAfterMs: 60_000,
      backend: { kind: "kwok" },
    });
    // The controllers, the scheduler and kwok have all started once a pod has run.
    await secondsToRun(cluster, "warm", 1);
    return await work(cluster);
  } finally {
    await cluster.stop();
  }
}

/** From creating a Deployment of one-CPU pods for a pool until all of them are ready. */
export function secondsToRun(
  { client }: TestCluster,
  pool: string,
  replicas: number,
): Promise<number> {
  const spec = podSpec({ cpu: 1 }, { nodeSelector: { [POOL_LABEL]: pool } });
  const deployment = workload("Deployment", pool, spec, replicas);
  const obstacle = async () => {
    const ready = (await client.get<any>(refOf(deployment))).status.readyReplicas ?? 0;
    return ready === replicas ? undefined : `${ready} of ${replicas} are ready`;
  };
  return seconds(async () => {
    await client.create(deployment);
    await waitUntil("the pods", obstacle, {
      timeoutMs: 1_200_000,
      intervalMs: replicas > 1 ? 100 : 20,
    });
  });
}
