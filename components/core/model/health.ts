import type { GpuCount } from "../../pools/model/gpu-count";

/** From best to worst. */
const STATUSES = ["ok", "warning", "failed"] as const;

export type HealthStatus = (typeof STATUSES)[number];

export interface Finding {
  /** What was looked at, such as `pool gpu` or `tenant e2e`. */
  subject: string;
  status: HealthStatus;
  message: string;
}

/** What `scalebed check --json` prints. It is part of the public interface. */
export interface HealthReport {
  stack: string;
  /** The worst of the findings. */
  status: HealthStatus;
  findings: Finding[];
  /** One count for each tenant that needs GPUs, or else one of the whole cluster. */
  gpus: (GpuCount & { tenant?: string })[];
}

export function worstOf(findings: readonly Pick<Finding, "status">[]): HealthStatus {
  return STATUSES.findLast((status) => findings.some((each) => each.status === status)) ?? "ok";
}
