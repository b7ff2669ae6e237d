import { flags, flagValue } from "../../../lib/model/flags";
import type { Manifest } from "../../../lib/model/kube-object";
import { hostOf, type HostProcess, type Service } from "../../processes/model";
import { deploymentOf, type KedaPart } from "./manifests";

export const KEDA_PARTS = ["operator", "adapter", "webhooks"] as const satisfies KedaPart[];

/** Where the operator gives the adapter its metrics. */
const METRICS_SERVICE_PORT = 9666;

/** The flags that every KEDA takes. It exits on one that only a later version has. */
const COMMON_FLAGS = "^--(zap-|kube-api-|tls-(cert|private-key)-file=|client-ca-file=)";

export interface KedaOnHost {
  /** The binaries are of another version than the objects. */
  isOtherVersion?: boolean;
  namespace: string;
  /** Holds the certificate that takes the place of the one that the operator would make. */
  certificateFolder: string;
  programOf(part: KedaPart): HostProcess<`keda-${KedaPart}`>["program"];
}

const portIn = (args: readonly string[], flag: string): number | undefined =>
  Number(flagValue(args, flag)?.split(":").at(-1)) || undefined;

function operatorAddress(objects: readonly Service[], namespace: string): string {
  const service = objects.find(
    ({ kind, spec }) =>
      kind === "Service" && spec?.ports?.some(({ port }) => port === METRICS_SERVICE_PORT),
  );
  return `${hostOf({ name: service?.metadata.name ?? "keda-operator", namespace })}:${METRICS_SERVICE_PORT}`;
}

/** The port by which a part is called, and the flags that keep its listeners on loopback. */
function settingsOf(
  part: KedaPart,
  args: readonly string[],
  operator: string,
): { port: number; flags: string[] } {
  if (part === "operator") {
    const own = flags({
      "enable-cert-rotation": false,
      "leader-elect": false,
      "health-probe-bind-address": 0,
      "metrics-bind-address": `127.0.0.1:{port.${portIn(args, "metrics-bind-address") ?? 8080}}`,
      "metrics-service-bind-address": `127.0.0.1:{port.${METRICS_SERVICE_PORT}}`,
    });
    return { port: METRICS_SERVICE_PORT, flags: own };
  }
  if (part === "webhooks") {
    const port = portIn(args, "port") ?? 9443;
    const own = flags({
      "health-probe-bind-address": 0,
      "metrics-bind-address": 0,
      port: `{port.${port}}`,
    });
    return { port, flags: own };
  }
  const port = portIn(args, "secure-port") ?? 6443;
  const own = flags({
    "bind-address": "127.0.0.1",
    "secure-port": `{port.${port}}`,
    // Its Prometheus listener cannot be turned off, so let the system pick its port.
    port: 0,
    "metrics-service-address": operator,
    "lister-kubeconfig": "$(KUBECONFIG)",
    "authentication-kubeconfig": "$(KUBECONFIG)",
    "authorization-kubeconfig": "$(KUBECONFIG)",
  });
  return { port, flags: own };
}

/** A process for each of KEDA's Deployments. */
export function kedaProcesses(
  objects: readonly Manifest[],
  host: KedaOnHost,
): HostProcess<`keda-${KedaPart}`>[] {
  const { namespace, certificateFolder } = host;
  return KEDA_PARTS.flatMap((part) => {
    const deployment = deploymentOf(objects, part);
    if (!deployment) return [];
    const { args = [], env = [] } = deployment.spec.template.spec.containers[0] ?? {};
    const settings = settingsOf(part, args, operatorAddress(objects, namespace));
    const certificates = flagValue(args, "cert-dir") ?? "/certs";
    // KEDA would read these from a file that only a pod has.
    const unset = ["POD_NAMESPACE", "KEDA_CLUSTER_OBJECT_NAMESPACE"].filter(
      (name) => !env.some((each) => each.name === name),
    );
    return {
      name: `keda-${part}`,
      deployment: { namespace, name: deployment.metadata.name },
      program: host.programOf(part),
      ...(host.isOtherVersion && { inherits: COMMON_FLAGS }),
      args: [`--cert-dir=${certificates}`, ...settings.flags],
      env: Object.fromEntries(unset.map((name) => [name, namespace])),
      mounts: { [certificates]: certificateFolder },
      awaited: [settings.port],
      // An adapter that finds no operator backs off for a second.
      ...(part === "adapter" && { after: "keda-operator" }),
    };
  });
}
