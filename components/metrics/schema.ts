import type { z } from "zod";
import type { StackBase } from "../core/model/stack";
import { flag, section } from "../core/schema";

export const metricsSection = section({
  server: flag
    .default(false)
    .describe("Serve cpu and memory to HPAs with metrics-server, unless the cluster has one."),
  prometheus: flag
    .default(false)
    .describe("Run Prometheus at http://prometheus.scalebed-system.svc:9090."),
});

export interface MetricsStack extends StackBase {
  metrics?: z.output<typeof metricsSection>;
  keda: { mode?: string; source?: string; values?: Record<string, unknown> };
  tenants: Record<
    string,
    StackBase["tenants"][string] & { scaledObjects?: Record<string, { triggers?: unknown }> }
  >;
}
