// What a diagnosis reads of a cluster.
import type { Kind, ListQuery } from "../../lib/kube/client";
import { SECRET } from "../../lib/model/kinds";
import { NODE } from "../../lib/model/node";
import { POD } from "../../lib/model/pod";
import { HPA } from "../../lib/model/scalers";
import { DEPLOYMENT } from "../../lib/model/workloads";
import type { Lens } from "../model/analysis";

export interface Scope {
  /** All of them when left out, which is only for a cluster that is the stack's own. */
  namespaces?: string[];
  /** Read besides `namespaces`, for the add-on's own objects alone: it may be `kube-system`. */
  addons?: { namespace: string; names: RegExp }[];
  /** Where the autoscaler reports. Left out when that is not ours to read. */
  autoscalerNamespace?: string;
}

export interface Source {
  query: ListQuery;
  /** Only objects with such a name. */
  names?: RegExp;
  /** Whether the timeline needs its changes, and not only its end. */
  followed: boolean;
}

const EVENT = { apiVersion: "v1", kind: "Event" };

/** Read only to learn which values to mask. Helm's records are large, and no log holds one. */
const SECRETS = { ...SECRET, fieldSelector: "type!=helm.sh/release.v1" };

const FOLLOWED: Kind[] = [
  POD,
  EVENT,
  DEPLOYMENT,
  { ...DEPLOYMENT, kind: "StatefulSet" },
  HPA,
  SECRETS,
];

const LISTED: Kind[] = [
  { ...DEPLOYMENT, kind: "DaemonSet" },
  { apiVersion: "batch/v1", kind: "Job" },
  { apiVersion: "v1", kind: "PersistentVolumeClaim" },
  { apiVersion: "v1", kind: "ResourceQuota" },
];

export function sourcesOf(
  { namespaces, addons = [], autoscalerNamespace }: Scope,
  lenses: readonly Lens[],
): Source[] {
  const followed = [...FOLLOWED, ...lenses.flatMap((lens) => lens.followed ?? [])];
  const listed = [...LISTED, ...lenses.flatMap((lens) => lens.listed ?? [])];
  const follow = (query: ListQuery, names?: RegExp): Source => ({ query, names, followed: true });
  const sources = (namespaces ?? [undefined]).flatMap((namespace) => [
    ...followed.map((kind) => follow({ ...kind, namespace })),
    ...listed.map((kind) => ({ query: { ...kind, namespace }, followed: false })),
  ]);
  const isBeyond = (namespace?: string): boolean =>
    namespace !== undefined && namespaces?.includes(namespace) === false;
  for (const { namespace, names } of addons.filter((each) => isBeyond(each.namespace))) {
    sources.push(
      ...[POD, EVENT, DEPLOYMENT].map((kind) => follow({ ...kind, namespace }, names)),
      follow({ ...SECRETS, namespace }),
    );
  }
  if (isBeyond(autoscalerNamespace)) {
    sources.push(follow({ ...EVENT, namespace: autoscalerNamespace }, /^cluster-autoscaler/));
  }
  return [follow(NODE), ...sources];
}
