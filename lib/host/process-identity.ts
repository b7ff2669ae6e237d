import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { hasCode } from "../model/errors";

/** A process id is reused, so a process is known by its id together with when it started. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

function statText(pid: number): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH")) return undefined;
    throw error;
  }
}

/** The fields of Linux's `stat` file from the state on. Undefined when there is no such process. */
function statOf(pid: number): string[] | undefined {
  const stat = statText(pid);
  // The command's name may hold spaces, so count fields from its closing bracket.
  return stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function startFromProc(pid: number): string | undefined {
  const fields = statOf(pid);
  if (!fields) return undefined;
  const [state, threads, ticks] = [fields[0], fields[17], fields[19]];
  // A dying process holds its ports until its last thread has gone.
  if (state === "Z" && threads === "1") return undefined;
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}:${ticks ?? ""}`;
}

/** One column of `ps`. Undefined when there is no such process. */
function ps(pid: number, column: string): string | undefined {
  try {
    const env = { PATH: "/bin:/usr/bin", TZ: "UTC" };
    return execFileSync("ps", ["-o", `${column}=`, "-p", String(pid)], { env })
      .toString()
      .trim();
  } catch (error) {
    if (error instanceof Error && "status" in error && error.status === 1) return undefined;
    throw error;
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}

/** Callers poll, and `ps` blocks. No system gives out an id again within this time. */
const TRUSTED_FOR_MS = 1000;
const lastSeen = new Map<number, { started?: string; at: number }>();

function startFromPs(pid: number): string | undefined {
  if (!exists(pid)) return undefined;
  let seen = lastSeen.get(pid);
  if (!seen || performance.now() - seen.at > TRUSTED_FOR_MS) {
    seen = { started: ps(pid, "lstart"), at: performance.now() };
    lastSeen.set(pid, seen);
  }
  return seen.started;
}

/** The name of the process's program. Undefined when there is no such process. */
export function programOf(pid: number): string | undefined {
  if (process.platform === "linux") return /\((.*)\)/s.exec(statText(pid) ?? "")?.[1];
  return ps(pid, "comm")?.split("/").at(-1);
}

/** Undefined when no live process has this id. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = process.platform === "linux" ? startFromProc(pid) : startFromPs(pid);
  return started === undefined ? undefined : { pid, started };
}

/** Undefined when there is no such process, and on any system but Linux. */
export function sessionOf(pid: number): number | undefined {
  const session = statOf(pid)?.[3];
  return session === undefined ? undefined : Number(session);
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}
