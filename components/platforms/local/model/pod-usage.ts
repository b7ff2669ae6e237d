// kwok's configuration for serving what pods use, as a kubelet does at /metrics/resource.
import {
  OWN_PREFIX,
  POD_SETTINGS,
  RULE_PREFIX,
  USAGE_PATH_ANNOTATION,
} from "../../../core/model/pod-behaviour";
import { KWOK_API } from "./pod-stages";

const DEFAULT_USAGE = { cpu: "1m", memory: "1Mi" };

const usagePath = (node: string): string => `/metrics/nodes/${node}/metrics/resource`;

/** In CEL: a container's equal share of what its pod uses. */
function usageOf(resource: keyof typeof DEFAULT_USAGE): { expression: string } {
  const isSet = (prefix: string): string => `"${prefix}${resource}" in pod.metadata.annotations`;
  const value = (prefix: string): string => `pod.metadata.annotations["${prefix}${resource}"]`;
  const pattern = JSON.stringify(POD_SETTINGS[resource].pattern);
  return {
    expression: `Quantity(pod.status.phase != "Running" ? "0"
      : ${isSet(OWN_PREFIX)} && ${value(OWN_PREFIX)}.matches(${pattern}) ? ${value(OWN_PREFIX)}
      : ${isSet(RULE_PREFIX)} ? ${value(RULE_PREFIX)}
      : "${DEFAULT_USAGE[resource]}") / double(size(pod.spec.containers))`,
  };
}

const LABELS = {
  node: {},
  pod: { namespace: "pod.metadata.namespace", pod: "pod.metadata.name" },
  container: {
    namespace: "pod.metadata.namespace",
    pod: "pod.metadata.name",
    container: "container.name",
  },
};

/** metrics-server drops a sample of zero, so these start just above it. */
function metricsOf(dimension: keyof typeof LABELS): object[] {
  const subject = dimension === "node" ? "node" : "pod";
  const rest = dimension === "container" ? ", container.name" : "";
  const labels = Object.entries(LABELS[dimension]).map(([name, value]) => ({ name, value }));
  return [
    {
      name: `${dimension}_cpu_usage_seconds_total`,
      kind: "counter",
      value: `${subject}.CumulativeUsage("cpu"${rest}) + 0.000001`,
    },
    {
      name: `${dimension}_memory_working_set_bytes`,
      kind: "gauge",
      value: `${subject}.Usage("memory"${rest}) < 1.0 ? 1.0 : ${subject}.Usage("memory"${rest})`,
    },
  ].map((metric) => ({ ...metric, dimension, labels }));
}

/**
 * Tells each node where its metrics are. An InternalIP would become the address of pods on the host's
 * network, and Kubernetes refuses a loopback address in an endpoint.
 */
function advertise(port: number): object {
  const template = `
metadata:
  annotations:
    ${USAGE_PATH_ANNOTATION}: ${usagePath("{{ .metadata.name }}")}
status:
  addresses: [{ type: InternalDNS, address: 127.0.0.1 }]
  daemonEndpoints: { kubeletEndpoint: { Port: ${port} } }`;
  const key = `.status.phase == "Running" and (.status.daemonEndpoints.kubeletEndpoint.Port != ${port}
    or all(.status.addresses[]?; .type != "InternalDNS")
    or .metadata.annotations["${USAGE_PATH_ANNOTATION}"] == null)`;
  return {
    resourceRef: { apiGroup: "v1", kind: "Node" },
    selector: { matchExpressions: [{ jq: { key, operator: "In", values: ["true"] } }] },
    weight: 1,
    steps: [{ patch: { subresource: "status", type: "strategic", template } }],
  };
}

export function podUsage(port: number): object[] {
  const specs = {
    Stage: advertise(port),
    ClusterResourceUsage: {
      usages: [{ usage: { cpu: usageOf("cpu"), memory: usageOf("memory") } }],
    },
    Metric: {
      path: usagePath("{nodeName}"),
      metrics: (["node", "pod", "container"] as const).flatMap(metricsOf),
    },
  };
  const options = {
    serverAddress: `127.0.0.1:${port}`,
    tlsCertFile: "pki/server.crt",
    tlsPrivateKeyFile: "pki/server.key",
    // The server asks nobody who they are, so it serves nothing but metrics.
    enableDebuggingHandlers: false,
    // kwok's defaults, which it forgets once it is given any option.
    podPlayStageParallelism: 4,
    nodePlayStageParallelism: 4,
    nodeLeaseParallelism: 4,
    podsOnNodeSyncParallelism: 1,
    enablePodsOnNodeSyncListPager: true,
  };
  return [
    { apiVersion: `config.${KWOK_API}`, kind: "KwokConfiguration", options },
    ...Object.entries(specs).map(([kind, spec]) => ({
      apiVersion: KWOK_API,
      kind,
      metadata: { name: "scalebed-usage" },
      spec,
    })),
  ];
}
