import type { KubeClient } from "../../../../lib/kube/client";
import { waitUntil } from "../../../../lib/kube/wait";
import { ScalebedError } from "../../../../lib/model/errors";
import type { KubeObject } from "../../../../lib/model/kube-object";
import {
  MACHINE_API_NAMESPACE as namespace,
  MACHINE_SET,
  MachineLabel,
  type MachineSet,
} from "../model/machine-sets";

/** The machine API writes this once it knows the size. Without it, a set never leaves 0. */
const CAPACITY_ANNOTATION = "machine.openshift.io/vCPU";

const TIMEOUTS = { sizeMs: 3 * 60_000, nodesMs: 30 * 60_000 };

export interface PoolBounds {
  machineSet: string;
  vmSize: string;
  min: number;
  max: number;
}

interface Machine extends KubeObject {
  status?: { phase?: string; errorMessage?: string };
}

async function readSet(client: KubeClient, name: string): Promise<MachineSet> {
  const set = await client.get<MachineSet>({ ...MACHINE_SET, namespace, name });
  if (set) return set;
  throw new ScalebedError(`MachineSet ${name} is gone. Refresh the stack, and bring it up again.`);
}

/** A failed machine is never retried, so waiting for it is of no use. */
async function refuseFailedMachines(client: KubeClient, machineSet: string): Promise<void> {
  const machines = await client.list<Machine>({
    apiVersion: MACHINE_SET.apiVersion,
    kind: "Machine",
    namespace,
    labelSelector: `${MachineLabel.set}=${machineSet}`,
  });
  const failed = machines.find(
    ({ metadata, status }) => status?.phase === "Failed" && !metadata.deletionTimestamp,
  );
  if (!failed) return;
  const { name } = failed.metadata;
  throw new ScalebedError(
    `Machine ${name} failed: ${failed.status?.errorMessage ?? "no reason is given"}\n` +
      `Remove the cause, run "oc delete machine.machine.openshift.io -n ${namespace} ${name}", and bring the stack up again.`,
  );
}

/** Returns when the pool can grow from zero and has its fewest nodes. */
export async function settlePool(
  client: KubeClient,
  { machineSet: name, vmSize, min, max }: PoolBounds,
  { sizeMs, nodesMs } = TIMEOUTS,
): Promise<void> {
  await waitUntil(
    `the machine API to size MachineSet ${name}`,
    async () =>
      (await readSet(client, name)).metadata.annotations?.[CAPACITY_ANNOTATION]
        ? undefined
        : `it has found no size ${vmSize}. Check that the cluster's region offers it.`,
    { timeoutMs: sizeMs, intervalMs: 500 },
  );

  // The autoscaler never moves a set into bounds that it is outside of.
  const { replicas = 0 } = (await readSet(client, name)).spec;
  const bounded = Math.min(Math.max(replicas, min), max);
  if (bounded !== replicas) {
    await client.patch({ ...MACHINE_SET, namespace, name }, { spec: { replicas: bounded } });
  }

  await waitUntil(
    `the nodes of MachineSet ${name}`,
    async () => {
      const ready = (await readSet(client, name)).status?.readyReplicas ?? 0;
      if (ready >= min) return undefined;
      await refuseFailedMachines(client, name);
      return `${ready} of ${min} are ready.`;
    },
    { timeoutMs: nodesMs, intervalMs: 1000 },
  );
}
