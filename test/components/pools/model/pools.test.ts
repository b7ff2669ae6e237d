import { describe, expect, it } from "vitest";
import {
  emulatedSystemPool,
  resolvePool,
  resolvePools,
  summarisePools,
} from "../../../../components/pools/model/pools";

describe("a GPU pool", () => {
  it.each([
    [
      "h100",
      "nvidia.com/gpu",
      { "nvidia.com/gpu.product": "NVIDIA-H100-SXM5-80GB", "nvidia.com/gpu.count": "2" },
    ],
    [
      "mi300x",
      "amd.com/gpu",
      { "amd.com/gpu.product-name": "AMD-MI300X-192G", "amd.com/gpu.memory": "196608" },
    ],
    [
      "gaudi2",
      "habana.ai/gaudi",
      { "habana.ai/product.name": "Intel-Gaudi-2-96GB", "habana.ai/device.count": "2" },
    ],
    [
      "max1100",
      "gpu.intel.com/i915",
      { "gpu.intel.com/product": "Max_1100", "gpu.intel.com/memory": "49152" },
    ],
  ] as const)("of %s has its vendor's resource, labels and taint", (model, resource, labels) => {
    const pool = resolvePool("gpu", { max: 1, gpu: { model, count: 2 } });
    expect(pool).toMatchObject({
      min: 0,
      gpu: { resource },
      labels: { ...labels, "scalebed.dev/pool": "gpu" },
    });
    expect(pool.taints).toEqual([{ key: resource, value: "present", effect: "NoSchedule" }]);
  });

  it("drops its taint when asked, and never carries two of one key and effect", () => {
    expect(resolvePool("gpu", { max: 1, gpu: { model: "t4", taint: false } }).taints).toEqual([]);
    const own = resolvePool("gpu", {
      max: 1,
      gpu: { model: "t4" },
      taints: ["nvidia.com/gpu:NoSchedule"],
    });
    expect(own.taints).toEqual([{ key: "nvidia.com/gpu", effect: "NoSchedule" }]);
  });

  it("exports a selector and a toleration for each taint", () => {
    const pools = resolvePools({
      gpu: { max: 2, gpu: { model: "t4" }, taints: ["dedicated:NoExecute"] },
    });
    expect(summarisePools(pools).gpu).toMatchObject({
      nodeSelector: { "scalebed.dev/pool": "gpu" },
      tolerations: [
        { key: "nvidia.com/gpu", operator: "Equal", value: "present", effect: "NoSchedule" },
        { key: "dedicated", operator: "Exists", effect: "NoExecute" },
      ],
    });
  });
});

describe("the system pool", () => {
  it("keeps ordinary pods off only when another pool takes them", () => {
    const gpu = { max: 1, gpu: { model: "t4" } } as const;
    expect(emulatedSystemPool(resolvePools({ gpu })).taints).toEqual([]);
    expect(emulatedSystemPool(resolvePools({ gpu, cpu: { max: 1 } })).taints).toHaveLength(1);
  });
});
