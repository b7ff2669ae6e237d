import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../model/errors";
import { identify, isAlive, sessionOf, type ProcessIdentity } from "./process-identity";

/** The processes that one run started, however deep and whatever became of their parents. */
export interface Family {
  /** A `NAME=value` that they alone have in their environment. */
  mark: string;
  /** Whatever left the run's session, such as a container's monitor, means to outlive it. */
  session?: number;
}

function hasMark(pid: number, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(mark);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return false;
    throw error;
  }
}

function membersOf({ mark, session }: Family): ProcessIdentity[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && hasMark(pid, mark) && sessionOf(pid) === session)
    .flatMap((pid) => identify(pid) ?? []);
}

/** Ends what is left of the family, and returns when it is gone. Only Linux can tell what that is. */
export async function endStrays(family: Family): Promise<void> {
  if (process.platform !== "linux") return;
  // One of them may start another before it ends.
  for (let strays = membersOf(family); strays.length > 0; strays = membersOf(family)) {
    for (const { pid } of strays) {
      try {
        process.kill(pid, "SIGKILL");
      } catch (error) {
        if (!hasCode(error, "ESRCH")) throw error;
      }
    }
    while (strays.some(isAlive)) await sleep(10);
  }
}
