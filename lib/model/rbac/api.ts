import { SECRET } from "../kinds";
import type { Manifest } from "../kube-object";

export const RBAC_GROUP = "rbac.authorization.k8s.io";
export const RBAC_API = `${RBAC_GROUP}/v1`;

/** A rule of a Kubernetes Role or ClusterRole. */
export interface PolicyRule {
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
  nonResourceURLs?: string[];
}

/** Kubernetes fills it with a token of the account, which works for as long as this Secret exists. */
export function tokenSecret(
  account: string,
  metadata: { name: string; namespace: string },
): Manifest {
  const annotations = { "kubernetes.io/service-account.name": account };
  return {
    ...SECRET,
    metadata: { ...metadata, annotations },
    type: "kubernetes.io/service-account-token",
  };
}

export const READ = ["get", "list", "watch"];
export const WRITE = [...READ, "create", "update", "patch", "delete", "deletecollection"];
