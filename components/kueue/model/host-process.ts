import { mergeValues } from "../../../lib/model/json";
import type { HostEndpoints, HostProcess } from "../../processes/model";
import { CERTIFICATE_SECRET } from "./manifests";
import { KUEUE_DEPLOYMENT, KUEUE_NAMESPACE } from "./settings";

const CONFIG_FILE = "kueue/config.json";
const CERTIFICATES = "kueue/certificates";

/** Kueue's controller as a process on this machine, with one port open, on loopback. */
export function kueueProcess(
  configuration: Record<string, unknown>,
  { ports }: HostEndpoints<"webhook">,
): HostProcess<"kueue"> {
  const onHost = {
    // Left out, it would be the namespace of whatever pod this machine may be.
    namespace: KUEUE_NAMESPACE,
    webhook: { host: "127.0.0.1", port: ports.webhook, certDir: CERTIFICATES },
    health: { healthProbeBindAddress: "0" },
    metrics: { bindAddress: "0" },
    leaderElection: { leaderElect: false },
    // The visibility server writes to /visibility, and no setting moves that.
    featureGates: { VisibilityOnDemand: false },
  };
  return {
    program: "kueue",
    args: [`--config=${CONFIG_FILE}`, "--zap-log-level=2"],
    env: {},
    account: { name: KUEUE_DEPLOYMENT, namespace: KUEUE_NAMESPACE },
    ports: [ports.webhook],
    files: { [CONFIG_FILE]: JSON.stringify(mergeValues(configuration, onHost), undefined, 2) },
    mounts: { [CERTIFICATES]: CERTIFICATE_SECRET },
  };
}
