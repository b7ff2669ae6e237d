import os from "node:os";
import { identify, programOf } from "../../lib/host/process-identity";

/** Who holds one of Pulumi's locks. */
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

export function describeHolder({ user, host, pid, since }: LockHolder): string {
  return `${user}@${host} (pid ${pid}, since ${since})`;
}

/** A process id is reused, above all after a reboot, so the process must also be a Pulumi. */
export function fateOf({
  host,
  pid,
}: Pick<LockHolder, "host" | "pid">): "running" | "dead" | "unknown" {
  if (host !== os.hostname()) return "unknown";
  return identify(pid) && programOf(pid)?.includes("pulumi") ? "running" : "dead";
}
