// Ends a test suite whose `scalebed run` was killed. The run writes the suite's description to our
// stdin, and ends this process when the suite has ended. So if stdin closes, the run has died.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, type ProcessIdentity } from "../lib/host/process-identity";
import { endStrays, type Family } from "../lib/host/strays";
import { hasCode } from "../lib/model/errors";

export interface WatchedSuite extends ProcessIdentity {
  /** Whether it leads a process group of its own. */
  leadsGroup: boolean;
  family: Family;
}

const GRACE_MS = 5000;

async function end(suite: WatchedSuite): Promise<void> {
  const send = (signal: NodeJS.Signals): void => {
    try {
      // A group's id is not reused while it has members, but a lone process's may be.
      if (suite.leadsGroup) process.kill(-suite.pid, signal);
      else if (isAlive(suite)) process.kill(suite.pid, signal);
    } catch (error) {
      if (!hasCode(error, "ESRCH")) throw error;
    }
  };
  send("SIGTERM");
  const deadline = Date.now() + GRACE_MS;
  while (isAlive(suite) && Date.now() < deadline) await sleep(50);
  send("SIGKILL");
  await endStrays(suite.family);
}

void text(process.stdin).then((described) =>
  described === "" ? undefined : end(JSON.parse(described) as WatchedSuite),
);
