// What can be said of `scalebed:kueue` with no I/O.
import { faultIf, faultsUnder, type Fault } from "../../lib/model/errors";
import { whyUnreachable, type Site } from "./model/reach";
import { KUEUE_NAMESPACE, kueueFaults } from "./model/settings";
import { tenantNamespaces } from "../core/model/tenant-namespaces";
import { clustersOf } from "../../program/clusters";
import { platformOf, type ClusterSection } from "../../program/platforms";
import type { StackSpec } from "../../program/schema";
import type { KueueSection } from "./schema";

type Worker = KueueSection["workers"][string];

/** Undefined for a cluster that is already there: planning finds out where that is. */
function siteOf(cluster: ClusterSection): Site | undefined {
  const { createsCluster, outlivesMachine, addonsOnHost } = platformOf(cluster);
  if (!createsCluster) return undefined;
  return outlivesMachine ? "remote" : addonsOnHost ? "host" : "containers";
}

function workerFaults({ cluster, server }: Worker, { cluster: manager, pr }: StackSpec): Fault[] {
  const [from, to] = [siteOf(manager), siteOf(cluster)];
  const unreachable = from && to && whyUnreachable(from, to);
  const platform = ["cluster", "platform"];
  const { whyNoWorker } = platformOf(cluster);
  return [
    ...faultsUnder(["cluster"], platformOf(cluster).faults?.(cluster) ?? []),
    ...faultIf(
      Boolean(unreachable),
      platform,
      `The manager cannot reach a worker on ${cluster.platform}: ${unreachable ?? ""}`,
    ),
    ...faultIf(whyNoWorker !== undefined, platform, whyNoWorker ?? ""),
    ...faultIf(
      server !== undefined && to !== undefined,
      ["server"],
      "is only for an existing cluster. Scalebed knows the address of one that it creates: remove it.",
    ),
    ...faultIf(
      pr !== undefined && from !== undefined && to === undefined,
      platform,
      "is existing, and a pull request's stack never takes over a cluster that others share. Give it workers of its own.",
    ),
  ];
}

function sharedNameFaults(spec: StackSpec, { workers }: KueueSection): Fault[] {
  const idOf = (each: ClusterSection): string | undefined =>
    "name" in each && each.name !== undefined ? `${each.platform}/${each.name}` : undefined;
  const ids = clustersOf(spec).map(idOf);
  return Object.keys(workers).flatMap((name, index) => {
    const id = ids[index + 1];
    const taken = id !== undefined && ids.indexOf(id) <= index;
    return faultIf(
      taken,
      ["workers", name, "cluster", "name"],
      "is the name of another of the stack's clusters. Choose another.",
    );
  });
}

function namespaceFaults({ keda, tenants, pr }: StackSpec, { namespaces }: KueueSection): Fault[] {
  const reserved = [
    "kube-system",
    "kube-public",
    "kube-node-lease",
    KUEUE_NAMESPACE,
    keda.namespace,
  ];
  const inKueues = Object.entries(tenants).filter(([name, tenant]) =>
    Object.values(tenantNamespaces(name, tenant, pr).byKey).includes(KUEUE_NAMESPACE),
  );
  const taken = `the namespace ${KUEUE_NAMESPACE} is taken by Kueue. Choose another name`;
  return [
    ...namespaces.flatMap((name, index) =>
      faultIf(
        reserved.includes(name),
        ["kueue", "namespaces", index],
        `Kueue queues nothing in ${name}, which holds add-ons. Choose another namespace.`,
      ),
    ),
    ...inKueues.map(([name]) => ({ path: ["tenants", name], message: taken })),
    ...faultIf(
      keda.mode !== "none" && keda.namespace === KUEUE_NAMESPACE,
      ["keda", "namespace"],
      taken,
    ),
  ];
}

function wiringFaults({ wiring, quota, workers, namespaces }: KueueSection): Fault[] {
  if (wiring === "full") {
    return faultIf(
      namespaces.length === 0,
      ["namespaces"],
      "is empty. Name one, or remove the key to get default.",
    );
  }
  const unused =
    "has no effect with wiring none, which makes no queues or links. Remove it, or set wiring to full.";
  return [
    ...faultIf(quota !== undefined, ["quota"], unused),
    ...Object.entries(workers).flatMap(([name, worker]) =>
      (["quota", "server"] as const).flatMap((key) =>
        faultIf(worker[key] !== undefined, ["workers", name, key], unused),
      ),
    ),
  ];
}

/** Paths start at a section. */
export function kueueSectionFaults(spec: StackSpec): Fault[] {
  const { kueue } = spec;
  if (!kueue) return [];
  const own = [
    ...kueueFaults(kueue),
    ...wiringFaults(kueue),
    ...sharedNameFaults(spec, kueue),
    ...Object.entries(kueue.workers).flatMap(([name, worker]) =>
      faultsUnder(["workers", name], workerFaults(worker, spec)),
    ),
  ];
  return [...faultsUnder(["kueue"], own), ...namespaceFaults(spec, kueue)];
}

export function kueueWarnings({ kueue }: StackSpec): string[] {
  return Object.entries(kueue?.workers ?? {}).flatMap(([name, { cluster }]) =>
    (platformOf(cluster).warnings?.(cluster) ?? []).map((warning) => `Worker ${name}: ${warning}`),
  );
}
