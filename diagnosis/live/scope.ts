// What a diagnosis reads of a cluster.
import { SECRET } from "../../lib/model/kinds";
import { KUEUE_API } from "../../components/kueue/model/settings";
import { NODE } from "../../lib/model/node";
import { POD } from "../../lib/model/pod";
import { HPA, SCALED_OBJECT } from "../../components/keda/model/scaled-objects";
import { DEPLOYMENT } from "../../lib/model/workloads";
import type { Kind, ListQuery } from "../../lib/kube/client";

export interface Scope {
  /** All of them when left out, which is only for a cluster that is the stack's own. */
  namespaces?: string[];
  /** Read besides `namespaces`, for KEDA's own objects alone: it may be `kube-system`. */
  kedaNamespace?: string;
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
const KEDA_NAMES = /keda|custom-metrics-autoscaler/;

/** Read only to learn which values to mask. Helm's records are large, and no log holds one. */
const SECRETS = { ...SECRET, fieldSelector: "type!=helm.sh/release.v1" };

const FOLLOWED: Kind[] = [
  POD,
  EVENT,
  DEPLOYMENT,
  { ...DEPLOYMENT, kind: "StatefulSet" },
  HPA,
  SCALED_OBJECT,
  { ...SCALED_OBJECT, kind: "ScaledJob" },
  { apiVersion: KUEUE_API, kind: "Workload" },
  SECRETS,
];

const LISTED: Kind[] = [
  { ...DEPLOYMENT, kind: "DaemonSet" },
  { apiVersion: "batch/v1", kind: "Job" },
  { apiVersion: "v1", kind: "PersistentVolumeClaim" },
  { apiVersion: "v1", kind: "ResourceQuota" },
  { ...SCALED_OBJECT, kind: "TriggerAuthentication" },
  { apiVersion: KUEUE_API, kind: "LocalQueue" },
];

export function sourcesOf({ namespaces, kedaNamespace, autoscalerNamespace }: Scope): Source[] {
  const follow = (query: ListQuery, names?: RegExp): Source => ({ query, names, followed: true });
  const sources = (namespaces ?? [undefined]).flatMap((namespace) => [
    ...FOLLOWED.map((kind) => follow({ ...kind, namespace })),
    ...LISTED.map((kind) => ({ query: { ...kind, namespace }, followed: false })),
  ]);
  const isBeyond = (namespace?: string): boolean =>
    namespace !== undefined && namespaces?.includes(namespace) === false;
  if (isBeyond(kedaNamespace)) {
    const namespace = kedaNamespace;
    sources.push(
      ...[POD, EVENT, DEPLOYMENT].map((kind) => follow({ ...kind, namespace }, KEDA_NAMES)),
      follow({ ...SECRETS, namespace }),
    );
  }
  if (isBeyond(autoscalerNamespace)) {
    sources.push(follow({ ...EVENT, namespace: autoscalerNamespace }, /^cluster-autoscaler/));
  }
  return [follow(NODE), ...sources];
}
