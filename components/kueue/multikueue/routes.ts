// How a manager reaches each worker, as far as that can be known before either exists.
import { KubeClient } from "../../../lib/kube/client";
import { refuseFaults, type Fault } from "../../../lib/model/errors";
import type { ClusterProfile } from "../../core/model/cluster-profile";
import { advertisedServer } from "../live/survey";
import { isOnThisMachine, whyUnreachable, type Site } from "../model/reach";

type Workers = Record<string, { profile: ClusterProfile; server?: string }>;

/** Undefined for a new cluster whose pods execute, which may be here or in a cloud. */
function siteOf({ capabilities, standingKubeconfig }: ClusterProfile): Site | undefined {
  if (
    standingKubeconfig !== undefined &&
    !isOnThisMachine(new KubeClient(standingKubeconfig).connection.server)
  ) {
    return "remote";
  }
  if (!capabilities.podsExecute) return "host";
  return standingKubeconfig === undefined ? undefined : "containers";
}

/** Kueue would send a workload to itself, or to one cluster twice. */
export function sameClusterFaults(manager: ClusterProfile, workers: Workers): Fault[] {
  const holders = new Map([[manager.standingIdentity, "the manager"]]);
  return Object.entries(workers).flatMap(([name, { profile }]) => {
    const { standingIdentity: identity } = profile;
    const holder = identity === undefined ? undefined : holders.get(identity);
    holders.set(identity, holder ?? `the worker ${name}`);
    if (holder === undefined) return [];
    return {
      path: ["workers", name, "cluster"],
      message: `is the same cluster as ${holder}. Each needs its own.`,
    };
  });
}

/** For each worker that needs one, an address other than its kubeconfig's. It refuses a worker out of reach. */
export async function routesTo(
  manager: ClusterProfile,
  workers: Workers,
): Promise<Record<string, string | undefined>> {
  const faults: Fault[] = [];
  const routeTo = async (
    name: string,
    { profile, server }: Workers[string],
  ): Promise<string | undefined> => {
    if (server !== undefined || !manager.capabilities.podsExecute) return server;
    const { standingKubeconfig } = profile;
    const site = siteOf(profile) ?? "remote";
    let reason = whyUnreachable(siteOf(manager) ?? "containers", site);
    if (reason === undefined && site === "containers" && standingKubeconfig !== undefined) {
      const advertised = await advertisedServer(new KubeClient(standingKubeconfig));
      if (advertised !== undefined) return advertised;
      reason = "its address is a loopback one, which in the manager's pod means that pod.";
    }
    if (reason === undefined) return undefined;
    const wayOut =
      standingKubeconfig === undefined ? "" : " If it has another address, give that as server.";
    faults.push({
      path: ["workers", name, "cluster"],
      message: `The manager cannot reach this worker: ${reason}${wayOut}`,
    });
    return undefined;
  };
  const routes = await Promise.all(
    Object.entries(workers).map(
      async ([name, worker]) => [name, await routeTo(name, worker)] as const,
    ),
  );
  refuseFaults(faults);
  return Object.fromEntries(routes);
}
