import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalQuantity, quotaOf, sumOf } from "../../../../components/kueue/model/quota";
import { resolvePools } from "../../../../components/pools/model/pools";
import { parseMilli } from "../../../../lib/model/quantity";

const spelt = (quota: Record<string, bigint>) =>
  Object.fromEntries(
    Object.entries(quota).map(([name, milli]) => [name, canonicalQuantity(milli)]),
  );

test("what is left out is the pools' GPUs, and otherwise unlimited", () => {
  const pools = resolvePools({
    a: { max: 2, gpu: { model: "h100", count: 4 } },
    b: { max: 1, gpu: { model: "t4" } },
    c: { max: 3, gpu: { model: "mi300x" } },
  });
  expect(spelt(quotaOf(pools, { cpu: "4", "amd.com/gpu": 0 }))).toEqual({
    cpu: "4",
    memory: "1Pi",
    "ephemeral-storage": "1Pi",
    "nvidia.com/gpu": "9",
    "amd.com/gpu": "0",
  });
});

test("a sum is exact, and has every worker's resources", () => {
  const shares = [
    { cpu: "500m", memory: "1.5Gi" },
    { cpu: "1", "example.com/x": "1000" },
  ].map((given) => quotaOf([], given));
  expect(spelt(sumOf(shares))).toMatchObject({
    cpu: "1500m",
    memory: "1073743360Mi",
    "ephemeral-storage": "2Pi",
    "example.com/x": "1k",
  });
});

test("a canonical spelling means the same amount", async () => {
  const amounts = fc.tuple(
    fc.integer({ min: 0, max: 4096 }),
    fc.constantFrom(1, 1000, 1e6, 1024e3, 2 ** 30 * 1000),
  );
  await fc.assert(
    fc.property(
      amounts,
      ([count, unit]) => parseMilli(canonicalQuantity(BigInt(count * unit))) === count * unit,
    ),
  );
});
