import { rm } from "node:fs/promises";
import path from "node:path";
import { readRecord, removeDrafts, writeRecord } from "../../lib/host/files";
import { withLock } from "../../lib/host/lock";
import { identify, isAlive, type ProcessIdentity } from "../../lib/host/process-identity";
import { say } from "../../lib/host/say";
import { endStrays, type Family } from "../../lib/host/strays";
import { ScalebedError } from "../../lib/model/errors";
import { cancelUpdate } from "./backend";
import { clearDebris } from "./debris";
import type { EngineOptions } from "./engine";
import { describeHolder, fateOf, holdersIn } from "./lock-holders";
import { inFamily, newFamily } from "./run-mark";
import type { Stack } from "./stack";

export class StackBusyError extends ScalebedError {}

interface Run extends ProcessIdentity {
  action: string;
  since: string;
  family?: Family;
}

/**
 * Does `work` unless another command of ours is at work on the stack from this home. Pulumi's own
 * lock is not enough: it covers neither our files nor the gaps between its runs, and two runs that
 * take it together can both lose. Whatever a dead command left running is ended first.
 */
export async function exclusively<T>(
  stack: Stack,
  action: string,
  work: () => Promise<T>,
): Promise<T> {
  const file = path.join(stack.project.home, "runs", `${stack.name}.json`);
  const family = newFamily();
  await withLock(file, async () => {
    const other = await readRecord<Run>(file);
    if (other && isAlive(other)) {
      throw new StackBusyError(
        `The stack ${stack.name} is busy: "scalebed ${other.action}" (pid ${other.pid}) has been at work on it since ${other.since}. Try again when that ends.`,
      );
    }
    if (other?.family) await endStrays(other.family);
    await Promise.all([
      clearDebris(stack),
      removeDrafts(file),
      removeDrafts(stack.project.stackFile(stack.name)),
    ]);
    const since = new Date().toISOString();
    await writeRecord(file, { ...identify(process.pid), action, since, family });
  });
  try {
    return await inFamily(family, work);
  } catch (error) {
    // Pulumi alone may have been killed, as when memory runs out.
    await endStrays(family);
    throw error;
  } finally {
    await rm(file, { force: true });
  }
}

/** Clears the locks that Pulumi refused a run over, or says why they must stay. */
export async function clearDeadLocks(
  stack: Stack,
  refusal: string,
  { unlock, onProgress = say }: EngineOptions,
): Promise<void> {
  const holders = holdersIn(refusal);
  const fates = await Promise.all(holders.map(fateOf));
  const running = holders[fates.indexOf("running")];
  if (running) {
    throw new StackBusyError(
      `The stack ${stack.name} is locked by a run that is still at work: ${describeHolder(running)}. Try again when that ends.`,
    );
  }
  const who = holders.map(describeHolder).join(" and ") || "another update";
  if (!unlock && (holders.length === 0 || fates.includes("unknown"))) {
    throw new StackBusyError(
      `The stack ${stack.name} is locked by ${who}. This machine cannot tell whether that run is alive. If you know it is dead, add --unlock.`,
    );
  }
  onProgress(`Clearing the lock left by ${who}`);
  await cancelUpdate(stack);
}
