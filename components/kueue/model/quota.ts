import { milliAmounts, type ResourceList } from "../../../lib/model/quantity";
import type { Pool } from "../../core/model/cluster-profile";

/** What a queue admits at once, in thousandths of each resource. */
export type Quota = Record<string, bigint>;

/** Kueue never admits a request for a resource that the queue does not list, so these always are. */
const UNLIMITED: ResourceList = { cpu: "1M", memory: "1Pi", "ephemeral-storage": "1Pi" };

function exact(list: ResourceList): Quota {
  return Object.fromEntries(
    Object.entries(milliAmounts(list)).map(([name, milli]) => [name, BigInt(milli)]),
  );
}

export function sumOf(quotas: readonly Quota[]): Quota {
  const sum = new Map<string, bigint>();
  for (const [name, amount] of quotas.flatMap((quota) => Object.entries(quota))) {
    sum.set(name, (sum.get(name) ?? 0n) + amount);
  }
  return Object.fromEntries(sum);
}

export function withGiven(quota: Quota, given: ResourceList = {}): Quota {
  return { ...quota, ...exact(given) };
}

/** What is given; and for the rest, as many GPUs as the pools can hold and no limit otherwise. */
export function quotaOf(pools: readonly Pool[], given?: ResourceList): Quota {
  const gpus = pools.flatMap(({ gpu, max }) =>
    gpu ? [exact({ [gpu.resource]: gpu.count * max })] : [],
  );
  return withGiven({ ...exact(UNLIMITED), ...sumOf(gpus) }, given);
}

function inLargestUnit(amount: bigint, base: bigint, units: readonly string[]): string {
  const [unit = "", ...larger] = units;
  const divides = amount !== 0n && amount % base === 0n && larger.length > 0;
  return divides ? inLargestUnit(amount / base, base, larger) : `${amount}${unit}`;
}

/** A spelling that Kueue leaves as it is. It rewrites any other, which would then read as drift. */
export function canonicalQuantity(milli: bigint): string {
  if (milli === 0n) return "0";
  return milli % (1000n * 1024n * 1024n) === 0n
    ? inLargestUnit(milli / 1000n, 1024n, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])
    : inLargestUnit(milli, 1000n, ["m", "", "k", "M", "G", "T", "P", "E"]);
}
