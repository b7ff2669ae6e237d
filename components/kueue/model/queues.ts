// The queues that every cluster gets, under names that Kueue's own suite and examples do not use.
import type { Manifest } from "../../../lib/model/kube-object";
import { canonicalQuantity, type Quota } from "./quota";
import { KUEUE_API, KUEUE_GROUP } from "./settings";

/** Names the LocalQueues, the ClusterQueue, its flavor and its admission check. */
export const QUEUE = "scalebed";

export const CLUSTER_QUEUE = { apiVersion: KUEUE_API, kind: "ClusterQueue", name: QUEUE };

export interface QueueLayout {
  quota: Quota;
  /** Each gets a LocalQueue. */
  namespaces: readonly string[];
  /** On a manager, the workers that run what it admits. */
  workers?: readonly string[];
}

function object(kind: string, spec?: object, namespace?: string): Manifest {
  const metadata = { name: QUEUE, ...(namespace !== undefined && { namespace }) };
  return { apiVersion: KUEUE_API, kind, metadata, ...(spec && { spec }) };
}

export function localQueue(namespace: string): Manifest {
  return object("LocalQueue", { clusterQueue: QUEUE }, namespace);
}

function dispatchObjects(workers: readonly string[]): Manifest[] {
  return [
    object("MultiKueueConfig", { clusters: workers.toSorted() }),
    object("AdmissionCheck", {
      controllerName: `${KUEUE_GROUP}/multikueue`,
      parameters: { apiGroup: KUEUE_GROUP, kind: "MultiKueueConfig", name: QUEUE },
    }),
  ];
}

export function queueObjects({ quota, namespaces, workers = [] }: QueueLayout): Manifest[] {
  const coveredResources = Object.keys(quota).sort();
  const resources = coveredResources.map((name) => ({
    name,
    nominalQuota: canonicalQuantity(quota[name] ?? 0n),
  }));
  const dispatches = workers.length > 0;
  return [
    object("ResourceFlavor"),
    ...(dispatches ? dispatchObjects(workers) : []),
    object("ClusterQueue", {
      // Left out, it would select no namespace at all.
      namespaceSelector: {
        matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "Exists" }],
      },
      resourceGroups: [{ coveredResources, flavors: [{ name: QUEUE, resources }] }],
      ...(dispatches && { admissionChecksStrategy: { admissionChecks: [{ name: QUEUE }] } }),
    }),
    ...namespaces.map(localQueue),
  ];
}
