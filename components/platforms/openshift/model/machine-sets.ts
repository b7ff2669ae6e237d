import { GPU_MODELS, gpuLabels } from "../../../../lib/model/gpus";
import type { KubeObject } from "../../../../lib/model/kube-object";
import { hashedName } from "../../../../lib/model/names";
import type { Taint } from "../../../../lib/model/taints";
import type { PoolGpu } from "../../../core/model/cluster-profile";
import { ownerOf, type Owner } from "../../../core/model/marks";
import { findVmSize } from "../../azure/model";
import type { MachinePool } from "./machine-pools";

export const MACHINE_API_NAMESPACE = "openshift-machine-api";

export const MACHINE_SET = {
  apiVersion: "machine.openshift.io/v1beta1",
  kind: "MachineSet",
} as const;

export const MachineLabel = {
  cluster: "machine.openshift.io/cluster-api-cluster",
  role: "machine.openshift.io/cluster-api-machine-role",
  set: "machine.openshift.io/cluster-api-machineset",
  os: "machine.openshift.io/os-id",
  /** On nodes: tells the autoscaler to expect GPUs before their driver is up. */
  accelerator: "cluster-api/accelerator",
} as const;

/** A machine adds 6 characters to its set's name, and is a host name. */
const MAX_SET_NAME = 57;

/** The fields of Azure's provider spec that we read or change. The rest is copied. */
export interface AzureMachine {
  vmSize?: string;
  zone?: string;
  image?: Record<string, unknown>;
  acceleratedNetworking?: boolean;
  tags?: Record<string, string>;
  [field: string]: unknown;
}

export interface MachineTemplate {
  metadata: { labels: Record<string, string> };
  spec: {
    metadata?: { labels?: Record<string, string> };
    taints?: Taint[];
    providerSpec: { value: AzureMachine };
  };
}

export interface MachineSet extends KubeObject {
  spec: {
    replicas?: number;
    template?: {
      metadata?: { labels?: Record<string, string> };
      spec?: Partial<MachineTemplate["spec"]>;
    };
  };
  status?: { readyReplicas?: number };
}

/** What a pool inherits from the cluster's own workers. */
export interface Worker {
  labels: Record<string, string>;
  machine: AzureMachine;
}

/** The cluster's generated id is left out, so the name is known before the cluster exists. */
export function machineSetName(pool: string, { project, stack }: Owner): string {
  return hashedName([pool, stack, project], MAX_SET_NAME);
}

/** The same worker on every run: the installer's before later ones, and never a Scalebed pool. */
export function chooseWorker(sets: readonly MachineSet[]): Worker | undefined {
  const candidates = sets.flatMap((set) => {
    const labels = set.spec.template?.metadata?.labels ?? {};
    const machine = set.spec.template?.spec?.providerSpec?.value;
    const isLinuxWorker =
      labels[MachineLabel.role] === "worker" && labels[MachineLabel.os] !== "Windows";
    if (!machine || !isLinuxWorker || ownerOf(set) || set.metadata.deletionTimestamp) return [];
    const { name } = set.metadata;
    const original = name.startsWith(`${labels[MachineLabel.cluster] ?? ""}-worker`);
    return [{ order: `${original ? 0 : 1}${name}`, worker: { labels, machine } }];
  });
  return candidates.sort((a, b) => (a.order < b.order ? -1 : 1))[0]?.worker;
}

/** The value of the accelerator label, and the autoscaler's name for that kind of GPU. */
export function acceleratorType({ model }: PoolGpu): string {
  return `${GPU_MODELS[model].family.vendor}-${model}`;
}

/**
 * GPU feature discovery measures a node's product and memory. Were our nominal values in the
 * template, it and the machine API would overwrite each other for ever.
 */
function nodeLabels({ labels, gpu }: MachinePool): Record<string, string> {
  if (!gpu) return labels;
  const { product, memory } = GPU_MODELS[gpu.model].family.labels;
  const nominal = gpuLabels(gpu.model, gpu.count);
  const kept = Object.entries(labels).filter(
    ([key, value]) => !([product, memory].includes(key) && value === nominal[key]),
  );
  return { ...Object.fromEntries(kept), [MachineLabel.accelerator]: acceleratorType(gpu) };
}

function azureMachine(pool: MachinePool, worker: AzureMachine): AzureMachine {
  // These describe the worker set alone.
  const { metadata, spotVMOptions, availabilitySet, capacityReservationGroupID, ...shared } =
    worker;
  const tags = { ...worker.tags, ...pool.tags };
  // A size that lacks the feature fails to start with it. Every size in the GPU table has it.
  const canAccelerate = pool.vmSize === worker.vmSize || findVmSize(pool.vmSize)?.gpu !== undefined;
  return {
    ...shared,
    vmSize: pool.vmSize,
    acceleratedNetworking: worker.acceleratedNetworking === true && canAccelerate,
    ...(pool.zones[0] && { zone: pool.zones[0] }),
    ...(pool.spot && { spotVMOptions: {} }),
    ...(pool.image && { image: { ...worker.image, ...pool.image } }),
    ...(Object.keys(tags).length > 0 && { tags }),
  };
}

/** The labels that select the machines of the set `name`. They can never change. */
export function machineSelector(name: string, worker: Worker): Record<string, string> {
  const cluster = worker.labels[MachineLabel.cluster];
  return { ...(cluster && { [MachineLabel.cluster]: cluster }), [MachineLabel.set]: name };
}

/** The worker's image, network and secrets, with the pool's size, labels and taints. */
export function machineTemplate(name: string, pool: MachinePool, worker: Worker): MachineTemplate {
  return {
    metadata: { labels: { ...worker.labels, ...machineSelector(name, worker) } },
    spec: {
      metadata: { labels: nodeLabels(pool) },
      ...(pool.taints.length > 0 && { taints: pool.taints }),
      providerSpec: { value: azureMachine(pool, worker.machine) },
    },
  };
}

export function replacesMachineSet({ op, type }: { op: string; type: string }): boolean {
  return op === "replace" && type.endsWith(":MachineSet");
}
