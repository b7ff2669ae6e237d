import { flags } from "../../../lib/model/flags";
import type { Manifest } from "../../../lib/model/kube-object";
import { KEDA_MODULE_VERSION } from "../../../lib/model/versions";
import { kubeconfigFileOf, type HostEndpoints, type HostProcess } from "../../processes/model";
import { deploymentOf, type KedaPart } from "./manifests";

export const KEDA_PARTS = ["operator", "adapter", "webhooks"] as const satisfies KedaPart[];

/** Settings of the pod that mean the same on this machine. The rest name the pod's ports and files. */
const PORTABLE_FLAG = /^--(zap|kube-api)-[\w-]+=/;

const NO_SIDE_PORTS = { "metrics-bind-address": 0, "health-probe-bind-address": 0 };

function argumentsOf(
  part: KedaPart,
  { ports, certificateFolder }: HostEndpoints<KedaPart>,
): string[] {
  const operator = `127.0.0.1:${ports.operator}`;
  const kubeconfig = kubeconfigFileOf("keda-adapter");
  const own = {
    operator: { ...NO_SIDE_PORTS, "metrics-service-bind-address": operator },
    webhooks: { ...NO_SIDE_PORTS, port: ports.webhooks },
    adapter: {
      "bind-address": "127.0.0.1",
      "secure-port": ports.adapter,
      // Its Prometheus listener cannot be turned off, so let the system pick its port.
      port: 0,
      "metrics-service-address": operator,
      "tls-cert-file": `${certificateFolder}/tls.crt`,
      "tls-private-key-file": `${certificateFolder}/tls.key`,
      "lister-kubeconfig": kubeconfig,
      "authentication-kubeconfig": kubeconfig,
      "authorization-kubeconfig": kubeconfig,
    },
  };
  return flags({ "cert-dir": certificateFolder, ...own[part] });
}

/** A process for each of KEDA's Deployments, with that Deployment's account and settings. */
export function kedaProcesses(
  objects: readonly Manifest[],
  namespace: string,
  endpoints: HostEndpoints<KedaPart>,
  version = KEDA_MODULE_VERSION,
): HostProcess<`keda-${KedaPart}`>[] {
  return KEDA_PARTS.flatMap((part) => {
    const pod = deploymentOf(objects, part)?.spec.template.spec;
    if (!pod) return [];
    const { args = [], env = [] } = pod.containers[0] ?? {};
    const literals = env.flatMap(({ name, value }) =>
      value === undefined ? [] : [[name, value] as const],
    );
    return {
      program: `keda-${part}` as const,
      ...(version !== KEDA_MODULE_VERSION && { version }),
      args: [...args.filter((arg) => PORTABLE_FLAG.test(arg)), ...argumentsOf(part, endpoints)],
      env: {
        WATCH_NAMESPACE: "",
        KEDA_CLUSTER_OBJECT_NAMESPACE: namespace,
        ...Object.fromEntries(literals),
        POD_NAMESPACE: namespace,
      },
      account: { name: pod.serviceAccountName ?? "default", namespace },
      ports: [endpoints.ports[part]],
      // An adapter that finds no operator backs off for a second.
      ...(part === "adapter" && { after: "keda-operator" as const }),
    };
  });
}
