import type { KubeClient } from "../../../../lib/kube/client";
import { refuseFaults } from "../../../../lib/model/errors";
import { refuseForeignObjects } from "../../../core/live/ownership";
import type { Pool } from "../../../core/model/cluster-profile";
import { isOwnedBy, type Owner } from "../../../core/model/marks";
import { isElastic, POOL_LABEL } from "../../../pools/model";
import {
  autoscalerWarnings,
  CLUSTER_AUTOSCALER,
  machineAutoscaler,
  type ClusterAutoscaler,
} from "../model/autoscalers";
import { MACHINE_SET, machineSetName } from "../model/machine-sets";
import { listMachineSets } from "./workers";

/** A pull request's stack makes no pools, so another stack must have made each. */
export async function requireSharedPools(
  client: KubeClient,
  pools: readonly Pool[],
): Promise<void> {
  const present = (await listMachineSets(client)).map(
    ({ spec }) => spec.template?.spec?.metadata?.labels?.[POOL_LABEL],
  );
  const message =
    "the cluster has no such pool, and a pull request's stack never makes what others share. " +
    "Bring the stack up once without --pr.";
  refuseFaults(
    pools
      .filter(({ name }) => !present.includes(name))
      .map(({ name }) => ({ path: ["scalebed:cluster", "pools", name], message })),
  );
}

/** Refuses pools whose MachineSet or MachineAutoscaler is there without our marks. */
export function refuseForeignPools(
  client: KubeClient,
  pools: readonly Pool[],
  owner: Owner,
): Promise<void> {
  const objects = pools.flatMap((pool) => {
    const scaler = machineAutoscaler(machineSetName(pool.name, owner), pool);
    return [{ ...MACHINE_SET, metadata: scaler.metadata }, scaler];
  });
  return refuseForeignObjects(client, objects, owner, "Delete it, or rename the pool.");
}

/** Whether the stack declares the ClusterAutoscaler. Leaving out its own would delete that. */
export async function surveyAutoscaler(
  client: KubeClient,
  pools: readonly Pool[],
  owner: Owner,
): Promise<{ declare: boolean; warnings: string[] }> {
  if (!pools.some(isElastic)) return { declare: false, warnings: [] };
  const found = await client.get<ClusterAutoscaler>(CLUSTER_AUTOSCALER);
  if (!found || isOwnedBy(found, owner)) return { declare: true, warnings: [] };
  return { declare: false, warnings: autoscalerWarnings(found, pools) };
}
