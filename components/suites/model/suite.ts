import type { StackOutputs } from "../../core/model/outputs";

export const PRESETS = ["llm-d", "kueue", "cluster-autoscaler"] as const;

/** How to look for llm-d's InferencePools. */
export interface PoolDetection {
  /** Whether to try again until there is one. */
  wait: boolean;
  /** How many times to look in all. */
  retries: number;
  interval: string;
}

export const DEFAULT_POOL_DETECTION: PoolDetection = { wait: false, retries: 6, interval: "10s" };

/** What a stack tells its test suite. It becomes variables only when they are asked for. */
export interface Suite {
  preset?: (typeof PRESETS)[number];
  /** Values may name outputs, as in `{{keda.namespace}}`. They win over the preset's. */
  env?: Record<string, string>;
  inferencePool?: PoolDetection;
  /** The values of `env` must not show in a log. */
  secret?: boolean;
  openShift?: boolean;
  /** The cluster was there before the stack, so others may share it. */
  standing?: boolean;
  pr?: number;
}

/** What a preset makes its variables from. In these outputs, each kubeconfig is a file's path. */
export interface SuiteFacts {
  suite: Suite;
  outputs: StackOutputs;
  /** The tenant that was asked for with `--tenant`. */
  tenant?: string;
}
