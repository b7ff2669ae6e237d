import { findVmSize, sameFamily } from "./vm-sizes";

/** One line of Compute's usage list for a region, in vCPUs. */
export interface Usage {
  name: { value: string; localizedValue?: string };
  currentValue: number;
  limit: number;
}

/** Machines of one size that a cluster may come to have. */
export interface Demand {
  /** For messages, such as `pool gpu`. */
  user: string;
  vmSize: string;
  machines: number;
  /** How many of them exist, and so are in the usage already. */
  running?: number;
  spot?: boolean;
}

interface Claim extends Demand {
  quota: string;
  vCpus: number;
}

const REGIONAL = "cores";
const SPOT = "lowPriorityCores";

/** Spot machines have one quota for all families. Others count twice: by family, and by region. */
function claimsOf(demand: Demand): Claim[] {
  const size = findVmSize(demand.vmSize);
  if (!size) return [];
  const quotas = demand.spot ? [SPOT] : [size.family, REGIONAL];
  return quotas.map((quota) => ({ ...demand, quota, vCpus: size.vCpus }));
}

function shortfall(usage: Usage, claims: readonly Claim[], location: string): string | undefined {
  const total = (machines: (claim: Claim) => number): number =>
    claims.reduce((sum, claim) => sum + machines(claim) * claim.vCpus, 0);
  const needed = total(({ machines }) => machines);
  const others = Math.max(0, usage.currentValue - total(({ running = 0 }) => running));
  if (others + needed <= usage.limit) return undefined;
  const { value, localizedValue = value } = usage.name;
  const users = claims.map(({ user, machines, vmSize }) => `${user}: ${machines} x ${vmSize}`);
  return (
    `The quota "${localizedValue}" (${value}) in ${location} is ${usage.limit} vCPUs, of which others use ${others}. ` +
    `This cluster needs up to ${needed} (${users.join("; ")}). Request a limit of ${others + needed}, ` +
    `or Azure will refuse the machines beyond it.`
  );
}

/** A warning for each quota that the demands would exceed, and for each that could not be judged. */
export function quotaWarnings(
  demands: readonly Demand[],
  usages: readonly Usage[],
  location: string,
): string[] {
  const wanted = demands.filter(({ machines }) => machines > 0);
  const unknownSizes = wanted
    .filter(({ vmSize }) => !findVmSize(vmSize))
    .map(
      ({ user, vmSize }) =>
        `The quota for ${user} was not checked: Scalebed does not know the vCPUs of ${vmSize}.`,
    );
  const byQuota = Map.groupBy(wanted.flatMap(claimsOf), ({ quota }) => quota);
  const shortfalls = [...byQuota].flatMap(([quota, claims]) => {
    const usage = usages.find(({ name }) => sameFamily(name.value, quota));
    if (usage) return shortfall(usage, claims, location) ?? [];
    const sizes = [...new Set(claims.map(({ vmSize }) => vmSize))].join(", ");
    return `Azure lists no quota ${quota} in ${location}. Check that the region offers ${sizes}.`;
  });
  return [...shortfalls, ...unknownSizes];
}
