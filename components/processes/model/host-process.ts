/** An add-on's program, run on this machine in place of its pod. */
export interface HostProcess<Program extends string = string> {
  /** The program, which also names the process and its log. */
  program: Program;
  /** Default: the pinned one. */
  version?: string;
  args: string[];
  env: Record<string, string>;
  /** It runs with this account's rights. `KUBECONFIG` names a file with the account's token. */
  account: { name: string; namespace: string };
  /** It has started once these loopback ports take connections. */
  ports: number[];
  /** An earlier process in the list, whose ports must be open before this one starts. */
  after?: Program;
  /** Files to write first, by their paths from the cluster's folder. */
  files?: Record<string, string>;
  /** Secrets whose keys become files, as in a pod, by their folders' paths from the cluster's. */
  mounts?: Record<string, { name: string; namespace: string }>;
}

/** Ports and a serving certificate for an add-on's processes. */
export interface HostEndpoints<Port extends string = string> {
  ports: Record<Port, number>;
  /** Holds `ca.crt`, `tls.crt` and `tls.key`. */
  certificateFolder: string;
  /** The authority in base64, as webhooks and APIServices take it. */
  caBundle: string;
}

/** Where a process finds its account's kubeconfig, from the cluster's folder in which it runs. */
export function kubeconfigFileOf(program: string): string {
  return `accounts/${program}.kubeconfig`;
}
