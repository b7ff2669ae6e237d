import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { Daemons } from "../lib/host/daemons";
import { listIfPresent } from "../lib/host/files";

const MOST_BYTES = 4 * 1024 * 1024;

export interface ProcessLog {
  name: string;
  /** Not yet masked. */
  log: string;
  /** It was started, nobody stopped it, and it does not run. */
  dead: boolean;
}

/** The end of a file, in whole lines: half a secret would not be masked. */
export async function tailOf(file: string): Promise<string> {
  const start = Math.max(0, (await stat(file)).size - MOST_BYTES);
  const tail = await text(createReadStream(file, { start }));
  if (start === 0) return tail;
  const end = tail.indexOf("\n");
  return `[earlier lines are left out]${end < 0 ? "\n" : tail.slice(end)}`;
}

/** The logs of the processes that were started for a cluster on this machine. */
export async function processLogs(folder: string, names = /./): Promise<ProcessLog[]> {
  const daemons = new Daemons(folder);
  const files = await listIfPresent(path.dirname(daemons.logFile("any")));
  const logged = files.flatMap((file) => /^(.+)\.log$/.exec(file)?.[1] ?? []);
  const dead = await daemons.dead(await daemons.names());
  return Promise.all(
    logged
      .filter((name) => names.test(name))
      .map(async (name) => ({
        name,
        log: await tailOf(daemons.logFile(name)),
        dead: dead.includes(name),
      })),
  );
}
