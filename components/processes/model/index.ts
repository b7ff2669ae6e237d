// What other features may use of this folder.
export { kubeconfigFileOf, type HostEndpoints, type HostProcess } from "./host-process";
export { hostOf, serviceCallsOf, type CertificateSecret, type ServiceRef } from "./service-routes";
