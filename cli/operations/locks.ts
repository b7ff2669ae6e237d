import { rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { readIfPresent, readRecord, writeRecord } from "../../lib/host/files";
import { withLock } from "../../lib/host/lock";
import { identify, isAlive, type ProcessIdentity } from "../../lib/host/process-identity";
import { say } from "../../lib/host/say";
import { ScalebedError } from "../../lib/model/errors";
import { cancelUpdate } from "./backend";
import type { EngineOptions } from "./engine";
import type { Stack } from "./stack";

export class StackBusyError extends ScalebedError {}

interface Run extends ProcessIdentity {
  action: string;
  since: string;
}

/**
 * Does `work` unless another command of ours is at work on the stack from this home. Pulumi's own
 * lock is not enough: it covers neither our files nor the gaps between its runs, and two runs that
 * take it together can both lose.
 */
export async function exclusively<T>(
  stack: Stack,
  action: string,
  work: () => Promise<T>,
): Promise<T> {
  const file = path.join(stack.project.home, "runs", `${stack.name}.json`);
  await withLock(file, async () => {
    const other = await readRecord<Run>(file);
    if (other && isAlive(other)) {
      throw new StackBusyError(
        `The stack ${stack.name} is busy: "scalebed ${other.action}" (pid ${other.pid}) has been at work on it since ${other.since}. Try again when that ends.`,
      );
    }
    await writeRecord(file, { ...identify(process.pid), action, since: new Date().toISOString() });
  });
  return work().finally(() => rm(file, { force: true }));
}

export interface LockHolder {
  user: string;
  host: string;
  pid: number;
  since: string;
}

/** Who Pulumi says holds the stack's locks. Pulumi Cloud does not say. */
export function holdersIn(refusal: string): LockHolder[] {
  return [...refusal.matchAll(/: created by (.*)@(\S*) \(pid (\d+)\) at (\S+)/g)].map(
    ([, user = "", host = "", pid, since = ""]) => ({ user, host, pid: Number(pid), since }),
  );
}

/** A process id is reused, above all after a reboot, so the process must also be a Pulumi. */
async function isRunning({ pid }: LockHolder): Promise<boolean> {
  if (!identify(pid)) return false;
  return (await readIfPresent(`/proc/${pid}/comm`))?.includes("pulumi") ?? true;
}

const describe = ({ user, host, pid, since }: LockHolder): string =>
  `${user}@${host} (pid ${pid}, since ${since})`;

/** Clears the locks that Pulumi refused a run over, or says why they must stay. */
export async function clearDeadLocks(
  stack: Stack,
  refusal: string,
  { unlock, onProgress = say }: EngineOptions,
): Promise<void> {
  const holders = holdersIn(refusal);
  for (const holder of holders.filter(({ host }) => host === os.hostname())) {
    if (!(await isRunning(holder))) continue;
    throw new StackBusyError(
      `The stack ${stack.name} is locked by a run that is still at work: ${describe(holder)}. Try again when that ends.`,
    );
  }
  const who = holders.map(describe).join(" and ") || "another update";
  const allHere = holders.length > 0 && holders.every(({ host }) => host === os.hostname());
  if (!allHere && !unlock) {
    throw new StackBusyError(
      `The stack ${stack.name} is locked by ${who}. This machine cannot tell whether that run is alive. If you know it is dead, add --unlock.`,
    );
  }
  onProgress(`Clearing the lock left by ${who}`);
  await cancelUpdate(stack);
}
