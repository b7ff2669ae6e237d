import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { open, rm, statfs } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, ScalebedError } from "../model/errors";
import { listIfPresent, makePrivateFolder, readIfPresent, readRecord, writeRecord } from "./files";
import { identify, isAlive, type ProcessIdentity } from "./process-identity";

/** A long-lived process, as plain data. */
export interface Daemon {
  /** Names its record and its log. Unique within a cluster. */
  name: string;
  program: string;
  args: string[];
  /** Its whole environment besides PATH, so that the user's credentials never reach it. */
  env?: Record<string, string>;
  /** Where it runs. Default: the cluster's folder. */
  cwd?: string;
  /** Stands for what it reads only at its start. One that runs with another revision is outdated. */
  revision?: string;
  /**
   * End the earlier one only after this one has started, so that a caller who is killed leaves one
   * running. The program must exit by itself once the record is no longer its own.
   */
  overlap?: boolean;
}

type DaemonRecord = ProcessIdentity & Pick<Daemon, "revision">;

// The program starts only once its record is on disk. If we die first, the pipe closes and it never does.
const GATE = 'read -r go && exec "$@" </dev/null';

/** The frames that follow a Go program's panic, and would push its cause out of the log's end. */
const GO_TRACE = /^(goroutine \d+ \[.*|\S.*\n\t\S+\.(go|s):\d+.*)\n/gm;

/** The end of a log, which says why its process exited. */
export function lastLines(log: string, count: number): string {
  return log.replace(GO_TRACE, "").trimEnd().split("\n").slice(-count).join("\n");
}

const DISK_IS_FULL = " The disk is full: free some space.";

const CANNOT_BIND_SOCKET = /listen unix .*bind: /;
const NO_SOCKETS =
  " Its folder cannot hold a socket, as on a Windows drive in WSL or a container's shared folder." +
  " Set SCALEBED_HOME to a folder on a local disk.";

/**
 * Descriptors from 3 on, with the log in place of each one that is open here. A daemon would inherit a
 * pipe or lock of the user's shell, as from `2> >(tee log)`, and Node cannot close one for it.
 */
async function inPlaceOfOthers(log: number): Promise<(number | "ignore")[]> {
  const listed = await listIfPresent("/dev/fd");
  // The listing's own descriptor is closed by now, and `spawn` may need its number.
  const inUse = listed.filter((name) => existsSync(`/dev/fd/${name}`)).map(Number);
  const length = Math.max(2, ...inUse) - 2;
  return Array.from({ length }, (_, index) => (inUse.includes(index + 3) ? log : "ignore"));
}

/** The processes of one cluster. They outlive the caller, and are found again by their records. */
export class Daemons {
  constructor(private readonly folder: string) {}

  /** Starts the daemon, in place of an earlier one of the same name. */
  async start({
    name,
    program,
    args,
    env,
    cwd = this.folder,
    revision,
    overlap = false,
  }: Daemon): Promise<ProcessIdentity | undefined> {
    if (!overlap) await this.stop(name);
    const earlier = await readRecord<ProcessIdentity>(this.recordFile(name));
    await makePrivateFolder(path.dirname(this.logFile(name)));
    const log = await open(this.logFile(name), "a", 0o600);
    try {
      // Detached, with no pipe of ours: Pulumi signals a plugin's group and waits on its pipes.
      const child = spawn("/bin/sh", ["-c", GATE, name, program, ...args], {
        cwd,
        detached: true,
        stdio: ["pipe", log.fd, log.fd, ...(await inPlaceOfOthers(log.fd))],
        env: { PATH: process.env.PATH, HOME: this.folder, ...env },
      });
      await once(child, "spawn");
      child.unref();
      try {
        const identity = identify(child.pid ?? 0);
        await writeRecord(this.recordFile(name), { ...identity, revision });
        child.stdin?.write("go\n");
        await kill(earlier);
        return identity;
      } finally {
        child.stdin?.end();
      }
    } finally {
      await log.close();
    }
  }

  async isRunning(name: string): Promise<boolean> {
    const identity = await readRecord<ProcessIdentity>(this.recordFile(name));
    return identity !== undefined && isAlive(identity);
  }

  /** Those of the named daemons that are not running. */
  async dead<Name extends string>(names: readonly Name[]): Promise<Name[]> {
    const running = await Promise.all(names.map((name) => this.isRunning(name)));
    return names.filter((_, index) => !running[index]);
  }

  /** The revision with which the daemon was started. */
  async revisionOf(name: string): Promise<string | undefined> {
    return (await readRecord<DaemonRecord>(this.recordFile(name)))?.revision;
  }

  /** Fails with the end of its log when one of the daemons has exited. Call it while waiting on them. */
  async assertRunning(names: readonly string[]): Promise<void> {
    const [name] = await this.dead(names);
    if (name === undefined) return;
    const log = (await readIfPresent(this.logFile(name))) ?? "";
    const tail = lastLines(log, 8);
    // On a full disk it may not have been able to say so.
    const isFull = (await statfs(this.folder)).bavail === 0;
    throw new ScalebedError(
      `${name} exited.${isFull ? DISK_IS_FULL : adviceFor(tail)} ${this.logFile(name)} ends:\n${tail}`,
    );
  }

  /** Returns once the process is gone and its ports are free. It keeps nothing worth a slow exit. */
  async stop(name: string): Promise<void> {
    await kill(await readRecord<ProcessIdentity>(this.recordFile(name)));
    await rm(this.recordFile(name), { force: true });
  }

  async stopAll(): Promise<void> {
    await Promise.all((await this.names()).map((name) => this.stop(name)));
  }

  /** Every daemon that was started and not stopped, alive or not. */
  async names(): Promise<string[]> {
    const files = await listIfPresent(path.join(this.folder, "processes"));
    return files.filter((file) => file.endsWith(".json")).map((file) => path.parse(file).name);
  }

  logFile(name: string): string {
    return path.join(this.folder, "logs", `${name}.log`);
  }

  recordFile(name: string): string {
    return path.join(this.folder, "processes", `${name}.json`);
  }
}

async function kill(identity: ProcessIdentity | undefined): Promise<void> {
  if (!identity || !isAlive(identity)) return;
  try {
    process.kill(-identity.pid, "SIGKILL");
  } catch (error) {
    if (!hasCode(error, "ESRCH")) throw error;
  }
  while (isAlive(identity)) await sleep(10);
}

function adviceFor(log: string): string {
  if (/address already in use/i.test(log)) return " Another program took its port: try again.";
  if (/no space left on device/i.test(log)) return DISK_IS_FULL;
  if (CANNOT_BIND_SOCKET.test(log)) return NO_SOCKETS;
  return "";
}

/** Many clusters share one machine, and mostly idle. Collecting any earlier costs more time than it frees memory. */
export const LEAN_HEAP = { GOGC: "75", GODEBUG: "disablethp=1,memprofilerate=0" };
