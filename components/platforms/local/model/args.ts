import type { EmulatedClusterArgs } from "../../../pools/model";
import type { PodRule } from "./pod-rules";

export interface LocalClusterArgs extends EmulatedClusterArgs {
  /** What pods do, such as `[{ match: { image: "vllm/*" }, startsAfter: "20s" }]`. Default: none. */
  podRules?: PodRule[];
  /** Whether the nodes report what their pods use, as kubelets do. `Metrics` needs it. Default false. */
  nodeMetrics?: boolean;
}
