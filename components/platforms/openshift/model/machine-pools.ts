import { faultsUnder, refuseFaults, type Fault } from "../../../../lib/model/errors";
import { sortedEntries } from "../../../../lib/model/json";
import {
  resolveAzurePool,
  tagFaults,
  vmSizeFaults,
  type AzurePool,
  type AzurePoolArgs,
} from "../../azure/model";

/** A marketplace image from the same publisher and offer as that of the cluster's workers. */
export interface MachineImage {
  sku: string;
  version?: string;
}

/** A pool that is one MachineSet. */
export interface MachinePoolArgs extends AzurePoolArgs {
  /** For sizes that need a Generation 2 image: `{ sku, version }`. Default: the workers' image. */
  image?: MachineImage;
}

export interface MachinePool extends AzurePool {
  image?: MachineImage;
}

function platformFaults({ os, zones }: MachinePoolArgs): Fault[] {
  const faults: Fault[] = [];
  if (os === "windows") {
    const message = "must be linux: a pool on OpenShift is a copy of the cluster's Linux workers.";
    faults.push({ path: ["os"], message });
  }
  if (zones && new Set(zones).size > 1) {
    const message = `a MachineSet lives in one zone, not in ${zones.join(" and ")}. Declare a pool for each.`;
    faults.push({ path: ["zones"], message });
  }
  return faults;
}

/** What cannot be a MachineSet on any cluster. Paths start at `pools`. */
export function machinePoolFaults(pools: Record<string, MachinePoolArgs> = {}): Fault[] {
  return Object.entries(pools).flatMap(([name, pool]) =>
    faultsUnder(
      ["pools", name],
      [
        ...vmSizeFaults(pool),
        ...platformFaults(pool),
        ...faultsUnder(["tags"], tagFaults(pool.tags)),
      ],
    ),
  );
}

export function resolveMachinePools(pools: Record<string, MachinePoolArgs> = {}): MachinePool[] {
  refuseFaults(machinePoolFaults(pools));
  return sortedEntries(pools).map(([name, args]) => ({
    ...resolveAzurePool(name, args),
    ...(args.image && { image: args.image }),
  }));
}
