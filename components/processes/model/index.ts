// What other features may use of this folder.
export type { HostProcess, ObjectName, PlannedProcess, ProcessArgs } from "./host-process";
export {
  findDeployment,
  hostOf,
  hostsOf,
  servedHosts,
  serviceCallsOf,
  withCaBundle,
  type CertificateSecret,
  type Service,
} from "./services";
