import os from "node:os";
import { readIfPresent } from "../../lib/host/files";
import { identify } from "../../lib/host/process-identity";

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
export async function fateOf({
  host,
  pid,
}: Pick<LockHolder, "host" | "pid">): Promise<"running" | "dead" | "unknown"> {
  if (host !== os.hostname()) return "unknown";
  if (!identify(pid)) return "dead";
  const program = await readIfPresent(`/proc/${pid}/comm`);
  return (program?.includes("pulumi") ?? true) ? "running" : "dead";
}
