import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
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

/** Rootless Podman leaves these in its caller's session. They carry a container's ports and network. */
const CONTAINER_HELPER = /^(containers-)?(rootlessport|slirp4netns|pasta)\b/;

function wordsOf(pid: number, file: "environ" | "cmdline"): string[] {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return [];
    throw error;
  }
}

function membersOf({ mark, session }: Family): ProcessIdentity[] {
  return readdirSync("/proc")
    .map(Number)
    .filter(
      (pid) => pid > 0 && wordsOf(pid, "environ").includes(mark) && sessionOf(pid) === session,
    )
    .filter((pid) => !CONTAINER_HELPER.test(path.basename(wordsOf(pid, "cmdline")[0] ?? "")))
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
