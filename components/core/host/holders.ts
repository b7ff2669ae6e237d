// Who holds a stack, and what this process can tell of another holder.
import { randomUUID } from "node:crypto";
import os from "node:os";
import { identify, isAlive } from "../../../lib/host/process-identity";
import { shortHash } from "../../../lib/model/names";
import type { Fate, Holder } from "../model/run-lease";

/** The ids of the holds that a process works under. A suite and Pulumi inherit it. */
const HOLDS = "SCALEBED_HOLDS";

/** The id of a hold whose process is exiting, and has left the teardown to this one. */
export const ENDED_HOLD = "SCALEBED_ENDED_HOLD";

const heldIds = (): string[] => process.env[HOLDS]?.split(",").filter(Boolean) ?? [];

/** The start of process 1 tells apart machines and containers that have the same host name. */
function thisMachine(): string {
  const first = identify(1);
  return first ? shortHash([os.hostname(), first.started]) : randomUUID();
}

export function newHolder(action: string, origin: string): Holder {
  const { pid, started = "" } = { ...identify(process.pid), pid: process.pid };
  const host = os.hostname();
  return { id: randomUUID(), origin, action, host, machine: thisMachine(), pid, started };
}

/** Lets this process and those that it starts work under the hold, until the result is called. */
export function enterHold({ id }: Holder): () => void {
  process.env[HOLDS] = [...heldIds(), id].join(",");
  return () => {
    process.env[HOLDS] = heldIds()
      .filter((each) => each !== id)
      .join(",");
  };
}

export function fateOfHolder(holder: Holder): Fate {
  if (holder.id === process.env[ENDED_HOLD]) return "dead";
  const isHere = holder.machine === thisMachine();
  if (isHere && !isAlive(holder)) return "dead";
  if (heldIds().includes(holder.id)) return "ours";
  return isHere ? "alive" : "unknown";
}
