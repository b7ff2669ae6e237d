import type { ObjectMetadata } from "../../../lib/model/kube-object";
import { HOSTNAME_LABEL } from "../../../lib/model/node";
import type { PodSpec } from "../../../lib/model/pod";
import { podRequests } from "../../../lib/model/pod-requests";
import type { Amounts } from "../../../lib/model/quantity";
import { matchesLabels, type NodeSelector } from "../../../lib/model/selectors";
import type { Toleration } from "../../../lib/model/taints";

/** All that a pod asks of a node. */
export interface Demand {
  /** With `pods: 1`. */
  requests: Amounts;
  nodeSelector: Record<string, string>;
  nodeAffinity?: NodeSelector;
  tolerations: Toleration[];
  /** What only one pod of a node can hold: a host port, or the place of one of a set of replicas. */
  claims: string[];
}

type PodIdentity = Pick<ObjectMetadata, "namespace" | "labels">;

function hostPorts({ containers, initContainers = [], hostNetwork }: PodSpec): string[] {
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === "Always");
  return [...containers, ...sidecars]
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ hostPort, containerPort, hostIP = "0.0.0.0", protocol = "TCP" }) => {
      const port = hostNetwork ? containerPort : hostPort;
      return port ? [`${protocol} ${hostIP}:${port}`] : [];
    });
}

/** The rules by which a pod keeps its own replicas off its node. */
function onePerNodeRules({ namespace = "", labels = {} }: PodIdentity, spec: PodSpec): string[] {
  const terms =
    spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  return terms
    .filter(
      ({ topologyKey, labelSelector, namespaces, namespaceSelector }) =>
        topologyKey === HOSTNAME_LABEL &&
        labelSelector !== undefined &&
        matchesLabels(labelSelector, labels) &&
        (namespaces?.includes(namespace) ?? Object.keys(namespaceSelector ?? {}).length === 0),
    )
    .map(({ labelSelector }) => `${namespace} ${JSON.stringify(labelSelector)}`);
}

export function demandOf(identity: PodIdentity, spec: PodSpec): Demand {
  return {
    requests: { ...podRequests(spec), pods: 1 },
    nodeSelector: spec.nodeSelector ?? {},
    nodeAffinity: spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
    tolerations: spec.tolerations ?? [],
    claims: [...hostPorts(spec), ...onePerNodeRules(identity, spec)],
  };
}
