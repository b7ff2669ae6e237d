// metrics-server: its objects, and the process that takes its pod's place.
import { API_SERVICE } from "../../../lib/model/api-services";
import { flags } from "../../../lib/model/flags";
import type { Manifest } from "../../../lib/model/kube-object";
import { RBAC_API, READ } from "../../../lib/model/rbac/api";
import { VERSIONS } from "../../../lib/model/versions";
import type { HostProcess } from "../../processes/model";
import { METRICS_NAMESPACE as namespace, RESOURCE_METRICS, SERVER } from "./names";
import { account, deployment, service, TLS_FOLDER, TLS_SECRET, type Site } from "./workload";

const PORT = 10250;

const RULES = [
  { apiGroups: [""], resources: ["nodes", "pods"], verbs: READ },
  { apiGroups: [""], resources: ["nodes/metrics"], verbs: ["get"] },
  // What every aggregated API needs in order to know its callers.
  {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: ["extension-apiserver-authentication"],
    verbs: READ,
  },
  { apiGroups: ["authentication.k8s.io"], resources: ["tokenreviews"], verbs: ["create"] },
  { apiGroups: ["authorization.k8s.io"], resources: ["subjectaccessreviews"], verbs: ["create"] },
];

/** Whoever may view a namespace, as a tenant may, can read its pods' metrics. */
const READER: Manifest = {
  apiVersion: RBAC_API,
  kind: "ClusterRole",
  metadata: {
    name: "scalebed:metrics-reader",
    labels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" },
  },
  rules: [{ apiGroups: ["metrics.k8s.io"], resources: ["nodes", "pods"], verbs: READ }],
};

export function serverObjects(site: Site): Manifest[] {
  const args = flags({
    "secure-port": PORT,
    "tls-cert-file": `${TLS_FOLDER}/tls.crt`,
    "tls-private-key-file": `${TLS_FOLDER}/tls.key`,
    // The shortest that it allows.
    "metric-resolution": "10s",
    "kubelet-request-timeout": "8s",
    "kubelet-use-node-status-port": true,
    "kubelet-preferred-address-types": "InternalIP,InternalDNS,Hostname",
    // The kubelets of kind and kubeadm sign their own certificates.
    "kubelet-insecure-tls": site.capabilities.podsExecute,
  });
  const workload = {
    name: SERVER,
    partOf: SERVER,
    image: `registry.k8s.io/metrics-server/metrics-server:v${VERSIONS.metricsServer}`,
    args,
    ports: { https: PORT },
    // `/readyz` would wait for two rounds of samples.
    readyPath: "/livez",
    volumes: { [TLS_FOLDER]: { secret: { secretName: TLS_SECRET } } },
  };
  return [
    ...account(SERVER, RULES),
    READER,
    deployment(workload, site),
    service(SERVER, { https: 443 }),
  ];
}

/** @param caBundle The authority in base64, which may be an Output. */
export function apiService(caBundle: unknown): Manifest {
  return {
    ...API_SERVICE,
    metadata: { name: RESOURCE_METRICS },
    spec: {
      group: "metrics.k8s.io",
      version: "v1beta1",
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service: { namespace, name: SERVER },
      caBundle,
    },
  };
}

export const SERVER_PROCESS: HostProcess<"metrics-server"> = {
  name: SERVER,
  deployment: { namespace, name: SERVER },
  program: { tool: "metrics-server" },
  args: flags({
    "bind-address": "127.0.0.1",
    "secure-port": `{port.${PORT}}`,
    kubeconfig: "$(KUBECONFIG)",
    "authentication-kubeconfig": "$(KUBECONFIG)",
    "authorization-kubeconfig": "$(KUBECONFIG)",
  }),
};
