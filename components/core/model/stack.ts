// What every feature may know of a stack file.
import type { Manifest } from "../../../lib/model/kube-object";
import type { PoolArgs } from "./cluster-profile";

/** What our keys in Pulumi's config start with. */
export const PREFIX = "scalebed:";

/** What stands for an encrypted value in a spec that was read from a file. Pulumi shows the same. */
export const ENCRYPTED = "[secret]";

/** The name of the stack's own cluster among its resources. */
export const MAIN_CLUSTER = "cluster";

export const workerClusterName = (worker: string): string => `worker-${worker}`;

/** The keys that any platform's section may have. */
export interface ClusterSection {
  platform: string;
  name?: string;
  kubernetesVersion?: string;
  pools: Record<string, PoolArgs>;
}

/** The sections that belong to no add-on. */
export interface StackBase {
  cluster: ClusterSection;
  tenants: Record<string, { namespaces?: Record<string, string> }>;
  pr?: number;
  ttl?: string;
}

/** How much a stack may hold. Each is far above real use, and makes a runaway file fail at once. */
export const LIMITS = {
  fileBytes: 1024 * 1024,
  /** Pulumi gives a program its config in one variable, and Linux starts nothing with a larger one. */
  configBytes: 128 * 1024,
  nesting: 64,
  aliases: 1000,
  values: 50_000,
  pools: 100,
  nodesInPool: 5000,
  faultsShown: 100,
} as const;

/** Objects that the user chose, and the place in the stack file that gives them. */
export interface UsersObjects {
  path: string[];
  objects: Manifest[];
}
