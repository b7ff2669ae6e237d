/**
 * Where a cluster's API server and its Kueue are: processes on this machine, containers on it, or
 * somewhere else.
 */
export type Site = "host" | "containers" | "remote";

const OUTWARDS: readonly Site[] = ["host", "containers", "remote"];

export function isOnThisMachine(server: string): boolean {
  const host = URL.parse(server)?.hostname ?? "";
  return /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(host);
}

/** Why a manager cannot open a connection to a worker, if it cannot. Connections only go outwards. */
export function whyUnreachable(manager: Site, worker: Site): string | undefined {
  if (OUTWARDS.indexOf(manager) <= OUTWARDS.indexOf(worker)) return undefined;
  return manager === "containers"
    ? "it listens on this machine's loopback, and the manager's Kueue runs in a container. " +
        "Put the worker on kind, or the manager on local."
    : "it is on this machine, and the manager is not. Put the worker on aks, or the manager on local or kind.";
}
