// What joins a manager to one worker: an account there, and its kubeconfig here.
import { SECRET } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";
import { currentEntries } from "../../../lib/model/kubeconfig/contexts";
import { serverOf } from "../../../lib/model/kubeconfig/current";
import { singleContext } from "../../../lib/model/kubeconfig/write";
import { RBAC_API, RBAC_GROUP, tokenSecret } from "../../../lib/model/rbac/api";
import { workerRules, type Framework } from "./frameworks";
import { KUEUE_API, KUEUE_NAMESPACE } from "./settings";

/** Names the account, its token, its role and its binding. */
export const WORKER_ACCOUNT = "scalebed-multikueue";

/** Label on whatever a manager has sent to a worker. */
export const ORIGIN_LABEL = "kueue.x-k8s.io/multikueue-origin";

export function accountObjects(namespace: string, frameworks: readonly Framework[]): Manifest[] {
  const name = WORKER_ACCOUNT;
  const apiVersion = RBAC_API;
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } },
    { apiVersion, kind: "ClusterRole", metadata: { name }, rules: workerRules(frameworks) },
    {
      apiVersion,
      kind: "ClusterRoleBinding",
      metadata: { name },
      roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    },
  ];
}

export function accountToken(namespace: string): Manifest {
  return tokenSecret(WORKER_ACCOUNT, { name: WORKER_ACCOUNT, namespace });
}

/** The manager's Secret and MultiKueueCluster for one worker. */
export function linkObjects(worker: string, kubeconfig: unknown): Manifest[] {
  const location = `scalebed-worker-${worker}`;
  return [
    {
      ...SECRET,
      metadata: { name: location, namespace: KUEUE_NAMESPACE },
      stringData: { kubeconfig },
    },
    {
      apiVersion: KUEUE_API,
      kind: "MultiKueueCluster",
      metadata: { name: worker },
      spec: { clusterSource: { kubeConfig: { locationType: "Secret", location } } },
    },
  ];
}

export interface LinkParts {
  /** The worker's own kubeconfig. Its credentials are not used. */
  admin: string;
  /** The token Secret's `data`, in base64. */
  token: { token?: string; "ca.crt"?: string };
  /** Where the manager reaches the worker, when that is not where this machine does. */
  server?: string;
  /** The manager's Kueue runs on this machine, so this machine's proxy is its too. */
  fromThisMachine: boolean;
}

/**
 * A kubeconfig that Kueue accepts: a token and an inline authority, whatever plugin, file or switch
 * the worker's own has.
 *
 * @param proxyFor The proxy that this machine's variables name. Kueue's process does not get them.
 */
export function linkKubeconfig(
  { admin, token, server, fromThisMachine }: LinkParts,
  proxyFor?: (server: URL) => URL | undefined,
): string {
  const entry = currentEntries(admin).cluster;
  // A kubeconfig has only `socks5`, which leaves names to the proxy too.
  const proxy = (): string | undefined =>
    entry["proxy-url"] ?? proxyFor?.(new URL(serverOf(entry)))?.href.replace(/^socks5h/, "socks5");
  const unverified = entry["insecure-skip-tls-verify"] === true;
  const cluster = {
    server: server ?? entry.server,
    // With neither, the server's certificate is a publicly trusted one.
    "certificate-authority-data": unverified
      ? token["ca.crt"]
      : entry["certificate-authority-data"],
    "tls-server-name": entry["tls-server-name"],
    "proxy-url": fromThisMachine && server === undefined ? proxy() : undefined,
  };
  return singleContext("worker", cluster, {
    token: Buffer.from(token.token ?? "", "base64").toString(),
  });
}
