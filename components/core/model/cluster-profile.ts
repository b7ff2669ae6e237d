import type { Owner } from "./marks";
import type { Placement, Pool } from "../../pools/model/pools";

/** What a suite can rely on. This is the `capabilities` stack output. */
export interface Capabilities {
  /** A native HPA may have `minReplicas: 0`. */
  hpaScaleToZero: boolean;
  /** Containers really run. Where they do not, add-ons run as processes on this machine. */
  podsExecute: boolean;
  realGpus: boolean;
}

/**
 * What is known of a cluster before any resource exists. It is plain data, so add-ons and tenants
 * can plan, validate and branch on it. They ask about these facts, never about `platform`.
 */
export interface ClusterProfile {
  /** For outputs and messages only. */
  platform: string;
  /** `major.minor`, such as `1.34`. */
  kubernetesVersion: string;
  capabilities: Capabilities;
  /** The declared pools, without the system pool. */
  pools: Pool[];
  /** Where add-ons run. Empty on a cluster with no system pool of ours. */
  addonPlacement: Placement;
  /** The cluster has OpenShift's APIs: OLM, security context constraints, assigned user ids. */
  openShift?: boolean;
  /** Annotations that keep the platform from rewriting admission webhooks. */
  webhookAnnotations?: Record<string, string>;
  /**
   * A secret. Set only for a cluster that was there before the stack and outlives it: others may
   * share it, so look before creating, and leave what is not ours.
   */
  standingKubeconfig?: string;
  /** What tells a standing cluster from every other: the UID of its `kube-system`. */
  standingIdentity?: string;
  /** The stacks that this one needs, and that must not go down before it. */
  standsOn?: Owner[];
}

export const ANYWHERE: Placement = { nodeSelector: {}, tolerations: [] };

/** Whether the cluster was there before the stack, and stays after it. */
export function isStanding(profile: ClusterProfile): boolean {
  return profile.standingKubeconfig !== undefined;
}
