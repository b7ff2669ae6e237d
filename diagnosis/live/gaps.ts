import { hasStatus } from "../../lib/kube/errors";
import { messageOf } from "../../lib/model/errors";
import { someOf } from "../../lib/model/text";
import type { Gap } from "../model/report";

export function reasonOf(error: unknown): string {
  if (hasStatus(error, 403)) return "The kubeconfig's user may not read this.";
  // Without the request and the server's address, one fault reads the same wherever it strikes.
  return messageOf(error)
    .replace(/^GET \S+ failed with/, "The API server answered")
    .replace(/^Cannot reach the cluster at \S+:/, "Cannot reach the cluster:");
}

/** What could not be collected, with all that failed for one reason in one entry. */
export class Gaps {
  private readonly groups = new Map<string, { sort: string; why: string; names: Set<string> }>();

  /** Such as `add("The log of", "e2e/model", "It timed out.")`. */
  add(sort: string, name: string, why: string): void {
    const group = this.groups.get(sort + why) ?? { sort, why, names: new Set<string>() };
    this.groups.set(sort + why, group);
    group.names.add(name);
  }

  all(): Gap[] {
    return [...this.groups.values()].map(({ sort, why, names }) => ({
      what: `${sort} ${someOf([...names], 15)}`,
      why,
    }));
  }
}

/** Stops waiting for the work when the signal aborts. The work itself ends by its own time-out. */
export async function until<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const { promise, reject } = Promise.withResolvers<never>();
  const giveUp = (): void => reject(signal.reason);
  signal.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work(), promise]);
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}
