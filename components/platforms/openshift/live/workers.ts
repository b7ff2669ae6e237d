import type { KubeClient } from "../../../../lib/kube/client";
import { InputError, refuseFaults } from "../../../../lib/model/errors";
import {
  chooseWorker,
  MACHINE_API_NAMESPACE,
  MACHINE_SET,
  type MachineSet,
  type Worker,
} from "../model/machine-sets";
import { readOpenShiftFacts } from "./detect";

const POOLS = ["scalebed:cluster", "pools"];

export function listMachineSets(client: KubeClient): Promise<MachineSet[]> {
  return client.list<MachineSet>({ ...MACHINE_SET, namespace: MACHINE_API_NAMESPACE });
}

function noPools(reason: string): InputError {
  const message = `${reason}. Remove the pools: KEDA and tenants work without them.`;
  return new InputError([{ path: POOLS, message }]);
}

/**
 * The worker that pools are copies of, or a refusal that says why this cluster can have none.
 *
 * @param zonedPools The names of the pools that ask for an availability zone.
 */
export async function readWorker(
  client: KubeClient,
  zonedPools: readonly string[],
): Promise<Worker> {
  const [facts, sets] = await Promise.all([readOpenShiftFacts(client), listMachineSets(client)]);
  if (!facts) throw noPools("this cluster is not OpenShift, so it has no MachineSets");
  const worker = chooseWorker(sets);
  if (!worker) {
    throw noPools(
      facts.hosted
        ? "this OpenShift has a hosted control plane, so it has no MachineSets to make pools from"
        : `this OpenShift (platform ${facts.cloud}) has no MachineSet of Linux workers to make pools from`,
    );
  }
  if (facts.cloud !== "Azure") {
    throw noPools(
      `this OpenShift runs on ${facts.cloud}, and Scalebed sizes machines only on Azure`,
    );
  }
  if (!worker.machine.zone) {
    const message = "the cluster's workers are in no availability zone. Leave zones out.";
    refuseFaults(zonedPools.map((name) => ({ path: [...POOLS, name, "zones"], message })));
  }
  return worker;
}
