import path from "node:path";
import { listIfPresent } from "../../lib/host/files";
import { exportState } from "./backend";
import { describeUrn } from "./progress";
import type { Stack } from "./stack";
import { resourcesOf } from "./state";

/** What holds machines or names, and so is worth telling of. */
const WEIGHTY = /:(Namespace|ResourceGroup|ManagedCluster|OpenShiftCluster|MachineSet)$/;
const MOST_NAMED = 8;

/** What a teardown that failed or was interrupted has left, and how to remove it. */
export async function describeRemains(stack: Stack): Promise<string> {
  const onThisMachine = await listIfPresent(path.join(stack.folder, "clusters"));
  // The remedy must be told even when state cannot be read.
  const stored = resourcesOf(await exportState(stack).catch(() => undefined));
  const weighty = stored.filter(({ type, deletedWith }) => WEIGHTY.test(type) && !deletedWith);
  const left = [
    ...(onThisMachine.length > 0 ? ["its processes or containers on this machine"] : []),
    ...weighty.slice(0, MOST_NAMED).map(({ urn }) => describeUrn(urn)),
    ...(weighty.length > MOST_NAMED ? [`${weighty.length - MOST_NAMED} more`] : []),
  ];
  const what = left.length > 0 ? ` These are left: ${left.join(", ")}.` : "";
  return `${stack.name} is not fully removed.${what} Remove it with: scalebed down ${stack.name}`;
}
