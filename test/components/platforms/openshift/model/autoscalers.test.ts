import { expect, test } from "vitest";
import {
  autoscalerWarnings,
  clusterAutoscaler,
} from "../../../../../components/platforms/openshift/model/autoscalers";
import { resolvePools } from "../../../../../components/pools/model/pools";

const pools = resolvePools({
  big: { max: 2, gpu: { model: "t4", count: 4 } },
  cpu: { max: 9 },
  off: { max: 0, gpu: { model: "a100" } },
  small: { max: 3, gpu: { model: "t4" } },
});

test("the GPU limit of a type is what its pools hold together", () => {
  expect(clusterAutoscaler(pools, "1m")).toHaveProperty("spec.resourceLimits.gpus", [
    { type: "nvidia-t4", min: 0, max: 11 },
  ]);
});

test("durations are in a unit that Go reads", () => {
  expect(clusterAutoscaler([], "1d")).toHaveProperty("spec.scaleDown.unneededTime", "86400s");
});

test("someone's autoscaler is warned of only when it holds the pools back", () => {
  expect(autoscalerWarnings(clusterAutoscaler(pools, "1m"), pools)).toEqual([]);
  expect(autoscalerWarnings(clusterAutoscaler(pools.slice(0, 1), "1m"), pools)).toEqual([
    expect.stringContaining("allows 8 GPUs of type nvidia-t4, and the pools can hold 11"),
  ]);
});
