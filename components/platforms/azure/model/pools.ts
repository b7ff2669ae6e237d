import { InputError, type Fault } from "../../../../lib/model/errors";
import { GPU_MODELS } from "../../../../lib/model/gpus";
import { sortedEntries } from "../../../../lib/model/json";
import type { Pool, PoolArgs } from "../../../core/model/cluster-profile";
import { resolvePool } from "../../../pools/model";
import {
  DEFAULT_VM_SIZE,
  findVmSize,
  gpuChoices,
  gpuVmSize,
  isGpuSeries,
  retirementOf,
} from "./vm-sizes";

export type PoolOs = "linux" | "windows";

/** A pool of Azure virtual machines: an AKS agent pool, or MachineSets on OpenShift. */
export interface AzurePoolArgs extends PoolArgs {
  /** Such as `Standard_D8s_v5`. Default: the size that `gpu` chooses, or else `Standard_D4s_v5`. */
  vmSize?: string;
  /** `true` for cheaper machines that Azure may take back at any time. Default false. */
  spot?: boolean;
  /** `linux`, the default, or `windows`. */
  os?: PoolOs;
  /** Availability zones, such as `["1", "2"]`. Default: the platform chooses. */
  zones?: string[];
  /** Azure tags on the pool's machines, such as `{ team: "inference" }`. Default: none. */
  tags?: Record<string, string>;
}

/** A pool with its defaults filled in and its size chosen. */
export interface AzurePool extends Pool {
  vmSize: string;
  spot: boolean;
  os: PoolOs;
  /** Sorted, each once. Empty when none were asked for. */
  zones: string[];
  tags: Record<string, string>;
}

/** The size of a pool's machines; undefined when Azure has none with the pool's GPUs. */
export function vmSizeOf({
  vmSize,
  gpu,
}: Pick<AzurePoolArgs, "vmSize" | "gpu">): string | undefined {
  if (vmSize) return findVmSize(vmSize)?.name ?? vmSize;
  return gpu ? gpuVmSize(gpu.model, gpu.count ?? 1)?.name : DEFAULT_VM_SIZE;
}

/** What is wrong with a pool's `vmSize` and `gpu`. Paths start inside the pool. */
export function vmSizeFaults({ vmSize, gpu }: Pick<AzurePoolArgs, "vmSize" | "gpu">): Fault[] {
  const asked = gpu && `${gpu.count ?? 1} x ${gpu.model}`;
  const choices = `The models and counts are ${gpuChoices()}.`;
  if (gpu && (!vmSizeOf({ vmSize, gpu }) || GPU_MODELS[gpu.model].family.vendor !== "nvidia")) {
    return [{ path: ["gpu"], message: `Scalebed has no Azure VM size with ${asked}. ${choices}` }];
  }
  if (!vmSize) return [];

  const refuse = (message: string): Fault[] => [{ path: ["vmSize"], message }];
  const retirement = retirementOf(vmSize);
  if (retirement) {
    return refuse(`${vmSize} is gone: ${retirement}. Leave vmSize out and set gpu. ${choices}`);
  }
  const has = findVmSize(vmSize)?.gpu;
  if (!gpu) {
    const example = has
      ? `{ model: ${has.model}, count: ${has.count} }`
      : "with a model and a count";
    return isGpuSeries(vmSize)
      ? refuse(`${vmSize} has GPUs, which pods can use only on a GPU pool. Add gpu: ${example}.`)
      : [];
  }
  // A GPU size that is newer than our table is taken at the user's word.
  const matches = has ? `${has.count} x ${has.model}` === asked : isGpuSeries(vmSize);
  if (matches) return [];
  const found = has ? `${has.count} x ${has.model}` : "no GPU";
  return refuse(
    `${vmSize} has ${found}, but gpu asks for ${asked}. Leave vmSize out, or make them agree.`,
  );
}

export function resolveAzurePool(name: string, args: AzurePoolArgs): AzurePool {
  const vmSize = vmSizeOf(args);
  const faults = vmSizeFaults(args);
  if (!vmSize || faults.length > 0) {
    throw new InputError(
      faults.map(({ path, message }) => ({ path: ["pools", name, ...path], message })),
    );
  }
  return {
    ...resolvePool(name, args),
    vmSize,
    spot: args.spot ?? false,
    os: args.os ?? "linux",
    zones: [...new Set(args.zones)].sort(),
    tags: args.tags ?? {},
  };
}

export function resolveAzurePools(pools: Record<string, AzurePoolArgs> = {}): AzurePool[] {
  return sortedEntries(pools).map(([name, args]) => resolveAzurePool(name, args));
}
