// The processes of a local cluster, as plain data. Paths are relative to the cluster's folder.
import path from "node:path";
import { LEAN_HEAP, type Daemon } from "../../../../lib/host/daemons";
import { packageRoot } from "../../../../lib/host/folders";
import { ensureModuleFiles, ensureProgram, type Program } from "../../../../lib/host/tools";
import { flags } from "../../../../lib/model/flags";
import { RECENT_ETCD } from "../../../../lib/model/versions";
import { ADMIN_KUBECONFIG } from "../../../core/host/dead-cluster";
import { PROXY_SOCKET, SERVICE_PROXY, serviceProxy } from "../../../processes/host";
import type { PodRule } from "../model/pod-rules";
import { podStages } from "../model/pod-stages";
import { podUsage } from "../model/pod-usage";
import { SPARE_SILENT_PODS } from "../model/silent-pods";

export interface ProcessSettings {
  folder: string;
  kubernetesVersion: string;
  featureGates: Record<string, boolean>;
  port: number;
  /** Whether kwok keeps fake nodes and their pods alive. Default true. Without it, nothing is compiled. */
  kwok?: boolean;
  podRules?: PodRule[];
  /** Whether kwok serves what pods use. */
  nodeMetrics?: boolean;
}

// Sockets in the cluster's private folder, which no other user can enter. etcd wants a "port" in the name.
const ETCD_CLIENTS = "unix://etcd-clients:0";
const ETCD_PEERS = "unix://etcd-peers:0";

/** The API server reaches Services through the Service proxy, which knows the processes behind them. */
const EGRESS = {
  apiVersion: "apiserver.k8s.io/v1beta1",
  kind: "EgressSelectorConfiguration",
  egressSelections: [
    {
      name: "cluster",
      connection: { proxyProtocol: "HTTPConnect", transport: { uds: { udsName: PROXY_SOCKET } } },
    },
  ],
};

const CLIENT_RATE = { "kube-api-qps": 1000, "kube-api-burst": 2000 };

const KWOK_STAGES = [
  "node/fast/node-initialize.yaml",
  "node/heartbeat-with-lease/node-heartbeat-with-lease.yaml",
  "pod/fast/pod-ready.yaml",
  "pod/fast/pod-complete.yaml",
  "pod/fast/pod-delete.yaml",
];

const KWOK_CONFIG = "kwok.yaml";

function gates(featureGates: Record<string, boolean>): { "feature-gates": string } {
  const pairs = Object.entries(featureGates).map(([gate, on]) => `${gate}=${String(on)}`);
  return { "feature-gates": pairs.join(",") };
}

const ARGUMENTS = {
  etcd: () =>
    flags({
      "data-dir": "etcd",
      "listen-client-urls": ETCD_CLIENTS,
      "advertise-client-urls": ETCD_CLIENTS,
      "listen-peer-urls": ETCD_PEERS,
      "initial-advertise-peer-urls": ETCD_PEERS,
      "initial-cluster": `default=${ETCD_PEERS}`,
      "enable-grpc-gateway": false,
      // The data need not outlive the machine, and one member has nobody to wait for.
      "unsafe-no-fsync": true,
      "heartbeat-interval": 10,
      "election-timeout": 50,
    }),

  "kube-apiserver": ({ port, featureGates, kwok = true }) =>
    flags({
      "etcd-servers": ETCD_CLIENTS,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "10.96.0.0/16",
      "authorization-mode": "RBAC",
      "allow-privileged": true,
      // As on AKS, a pod that asks for a GPU tolerates the taint that is named after it.
      "enable-admission-plugins": "ExtendedResourceToleration",
      "enable-priority-and-fairness": false,
      "tls-cert-file": "pki/server.crt",
      "tls-private-key-file": "pki/server.key",
      "client-ca-file": "pki/ca.crt",
      "service-account-issuer": "https://kubernetes.default.svc.cluster.local",
      "service-account-key-file": "pki/accounts.crt",
      "service-account-signing-key-file": "pki/accounts.key",
      "requestheader-client-ca-file": "pki/front-proxy-ca.crt",
      "requestheader-allowed-names": "front-proxy",
      "requestheader-username-headers": "X-Remote-User",
      "requestheader-group-headers": "X-Remote-Group",
      "requestheader-extra-headers-prefix": "X-Remote-Extra-",
      "proxy-client-cert-file": "pki/front-proxy.crt",
      "proxy-client-key-file": "pki/front-proxy.key",
      ...(kwok && { "egress-selector-config-file": "egress.json" }),
      // The older etcd cannot serve streamed lists: clients that ask for one would get no events.
      ...gates({ ...(!kwok && { WatchList: false }), ...featureGates }),
    }),

  "kube-controller-manager": ({ featureGates }) =>
    flags({
      kubeconfig: ADMIN_KUBECONFIG,
      "secure-port": 0,
      "leader-elect": false,
      "service-account-private-key-file": "pki/accounts.key",
      "root-ca-file": "pki/ca.crt",
      "horizontal-pod-autoscaler-sync-period": "1s",
      // The default is a system folder, which it would create when run as root.
      "flex-volume-plugin-dir": "volume-plugins",
      ...CLIENT_RATE,
      ...gates(featureGates),
    }),

  "kube-scheduler": ({ featureGates }) =>
    flags({
      kubeconfig: ADMIN_KUBECONFIG,
      "secure-port": 0,
      "leader-elect": false,
      ...CLIENT_RATE,
      ...gates(featureGates),
    }),

  kwok: async () => {
    const stages = await ensureModuleFiles("kwok");
    return [
      ...KWOK_STAGES.map((stage) => `--config=${path.join(stages, stage)}`),
      `--config=${path.join(packageRoot(), "tools", "kwok", "pod-ready-again.yaml")}`,
      ...SPARE_SILENT_PODS,
      ...flags({
        config: KWOK_CONFIG,
        kubeconfig: ADMIN_KUBECONFIG,
        "manage-nodes-with-annotation-selector": "kwok.x-k8s.io/node=fake",
        "node-lease-duration-seconds": 40,
        cidr: "10.244.0.1/16",
      }),
    ];
  },
} satisfies Partial<Record<Program, (settings: ProcessSettings) => string[] | Promise<string[]>>>;

export type LocalProcess = keyof typeof ARGUMENTS | typeof SERVICE_PROXY;

/**
 * The files that a process reads at its start. When they change, `up` restarts it.
 *
 * @param usagePort Where kwok serves what pods use. It is chosen at each start, and is no change.
 */
export function filesFor(
  name: LocalProcess,
  { kwok = true, podRules = [], nodeMetrics }: Omit<ProcessSettings, "port">,
  usagePort = 0,
): Record<string, string> | undefined {
  if (name === "kube-apiserver" && kwok) return { "egress.json": JSON.stringify(EGRESS) };
  if (name !== "kwok") return undefined;
  const documents = [...podStages(podRules), ...(nodeMetrics ? podUsage(usagePort) : [])];
  return {
    [KWOK_CONFIG]: documents
      .map(
        (each) => `---
${JSON.stringify(each)}
`,
      )
      .join(""),
  };
}

export async function daemonFor(name: LocalProcess, settings: ProcessSettings): Promise<Daemon> {
  if (name === SERVICE_PROXY) return serviceProxy(settings.folder);
  const { kubernetesVersion, kwok = true } = settings;
  const request = name === "etcd" && kwok ? RECENT_ETCD : { program: name, kubernetesVersion };
  return {
    name,
    program: await ensureProgram(request),
    args: await ARGUMENTS[name](settings),
    env: LEAN_HEAP,
  };
}
