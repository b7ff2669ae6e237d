import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkStack, parseStack } from "../../program/parse";
import { stackSchema } from "../../program/schema";
import { faultsOf } from "../support/faults";

const local = (keys: object) => ({ cluster: { platform: "local", ...keys } });
const faults = (sections: Record<string, unknown>) => faultsOf(() => parseStack(sections));

test("only the platform is required", () => {
  expect(parseStack(local({})).cluster).toMatchObject({ pools: {}, scaleDownAfter: "1m" });
  expect(faults({ cluster: null })).toEqual([
    expect.stringMatching(
      /^scalebed:cluster.platform: is missing. Add it: it must be one of .*local/,
    ),
  ]);
});

test("rules across keys are reported beside faults in this and other sections", () => {
  const pools = { a: { max: "x" }, b: { min: 2, max: 1, taints: 5 } };
  expect(faults({ ...local({ kubernetesVersion: "1.20", pools }), ttl: 5 }).sort()).toEqual([
    expect.stringMatching(/^scalebed:cluster.kubernetesVersion: .*1\.20/),
    expect.stringMatching(/^scalebed:cluster.pools.a.max: got "x"/),
    "scalebed:cluster.pools.b.min: got 2, but it must not be above max, which is 1.",
    expect.stringMatching(/^scalebed:cluster.pools.b.taints: got 5, but it must be a list/),
    expect.stringMatching(/^scalebed:ttl: got 5, but it must be a duration with a unit/),
  ]);
});

test("an unknown platform does not hide the faults of its pools", () => {
  expect(faults({ cluster: { platform: "minikube", pools: { a: {} } } })).toEqual([
    expect.stringContaining('platform: got "minikube"'),
    expect.stringContaining("pools.a.max: is missing"),
  ]);
});

test.each([
  [{ cluster: { platfrom: "local" } }, 'platfrom: is not a known key. Did you mean "platform"?'],
  [local({ kubernetes_version: "1.34" }), 'Did you mean "kubernetesVersion"?'],
  [local({ pools: { a: { maxNodes: 1 } } }), 'Did you mean "max"?'],
  [local({ pools: { GPU_a: { max: 1 } } }), 'Did you mean "gpu-a"?'],
  [local({ pools: { a: { max: 1, gpu: { model: "t4" }, count: 2 } } }), "It belongs under gpu"],
  [local({ pools: { a: { max: 1, scaleDownAfter: "1m" } } }), "It belongs further out"],
  [local({ pools: { a: { max: 1, "min:1": null } } }), "with the space"],
  [{ ...local({}), keda: { mode: "instal" } }, 'Did you mean "install"?'],
  [{ ...local({}), constructor: 1 }, "scalebed:constructor: is not a known key"],
  [
    JSON.parse('{"cluster": {"platform": "local", "pools": {"__proto__": {}}}}'),
    "reserves the key",
  ],
  [local({ name: "a", pools: { a: { max: 1, size: { memory: 16 } } } }), "must have a unit"],
])("one slip is one fault, with advice: %j", (sections, advice) => {
  expect(faults(sections)).toEqual([expect.stringContaining(advice)]);
});

test("any value at any key gives a spec or faults, and leaves the input alone", async () => {
  const key = fc.constantFrom(
    ...Object.keys(stackSchema.shape),
    ...[
      "platform",
      "pools",
      "max",
      "mxa",
      "gpu",
      "taints",
      "labels",
      "values",
      "secure",
      "toString",
      "A_b",
    ],
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, "", 1, 1.5, true, "local", "kind", "aks", "existing", "x"),
      fc.array(tie("tree"), { maxLength: 2 }),
      fc.dictionary(key, tie("tree"), { maxKeys: 4, noNullPrototype: true }),
    ),
  }));
  await fc.assert(
    fc.property(fc.dictionary(key, tree, { maxKeys: 3 }), tree, (others, pools) => {
      const sections = { ...local({ pools }), ...others };
      const before = JSON.stringify(sections);
      const { spec, faults } = checkStack(sections);
      expect(spec === undefined).toBe(faults.length > 0);
      expect(JSON.stringify(sections)).toBe(before);
    }),
  );
});
