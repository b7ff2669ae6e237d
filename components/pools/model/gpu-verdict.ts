import type { GpuCount } from "./gpu-count";
import type { HealthStatus } from "../../core/model/health";
import type { GpuNeeds } from "../../tenants/model/args";

export interface GpuVerdict {
  status: HealthStatus;
  /** Free now, or once the pools have grown. */
  available: number;
  message: string;
}

/** Whether there are enough GPUs for a tenant, in a sentence that gives the figures. */
export function gpuVerdict(
  count: GpuCount,
  { required = 0, recommended = 0 }: GpuNeeds,
): GpuVerdict {
  const available = count.free + count.growth;
  const figures = [
    `${count.free} of ${count.total} free`,
    `pools could add ${count.growth}`,
    ...count.leftOut.map(({ reason, gpus }) => `${gpus} left out on nodes that are ${reason}`),
  ].join("; ");
  const has = `${available} ${available === 1 ? "GPU is" : "GPUs are"} available (${figures})`;
  if (available < required) {
    return { status: "failed", available, message: `${has}, but it requires ${required}.` };
  }
  if (available < recommended) {
    return {
      status: "warning",
      available,
      message: `${has}, below the recommended ${recommended}.`,
    };
  }
  return { status: "ok", available, message: `${has}.` };
}
