import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../lib/model/errors";
import { valueAt } from "../../../lib/model/json";
import { parseStackFile } from "../../../program/read-file";
import { applyOverride, parseOverride } from "../../../program/reading/overrides";
import { faultsOf } from "../../support/faults";

const FILE = `config:
  scalebed:cluster:
    platform: local
    pools:
      a: &a { max: 1, taints: ["x:NoSchedule"] }
      b: *a
`;
const read = (...set: string[]) => parseStackFile(FILE, "f.yaml", { set });

test.each([
  ["cluster.max=3", ["scalebed:cluster", "max"], 3],
  ["scalebed:cluster.v=1.30", ["scalebed:cluster", "v"], "1.30"],
  ["azure-native:location=westus", ["azure-native:location"], "westus"],
  ['a["b.c/d=e"]=007', ["scalebed:a", "b.c/d=e"], "007"],
  ['a."b.c".d=false', ["scalebed:a", "b.c", "d"], false],
  ["a['b.c']=", ["scalebed:a", "b.c"], ""],
  ['a.b\\.c="3"', ["scalebed:a", "b.c"], "3"],
  ["a[0]=k=v:NoSchedule", ["scalebed:a", 0], "k=v:NoSchedule"],
  ['a={"b": [1]}', ["scalebed:a"], { b: [1] }],
  ["a={{keda.namespace}}", ["scalebed:a"], "{{keda.namespace}}"],
])("reads %s", (argument, path, value) => {
  expect(parseOverride(argument)).toEqual({ path, value });
});

test("changes the spec and the config in order, and one use of an anchor only", () => {
  const { spec, config } = read(
    "cluster.pools.a.max=2",
    "cluster.pools.a.max=3",
    "cluster.pools.a.taints[1]=y:NoExecute",
    "ttl=2h",
  );
  const pools = {
    a: { max: 3, taints: ["x:NoSchedule", "y:NoExecute"] },
    b: { max: 1, taints: ["x:NoSchedule"] },
  };
  expect(spec).toMatchObject({ cluster: { pools }, ttl: "2h" });
  expect(config).toEqual({
    "scalebed:cluster": { platform: "local", pools },
    "scalebed:ttl": "2h",
  });
});

test.each([
  ["cluster.pools", "Write PATH=VALUE"],
  ["cluster..name=hunter2", 'cannot read "cluster..name=..."'],
  ["cluster.__proto__.x=1", "__proto__"],
  ['keda.values={"__proto__": {}}', "__proto__"],
  ["scalebed.ttl=1h", "ends in a colon"],
  ["cluster.platform.x=1", "is a single value"],
  ["cluster.pools.a.taints[5]=x", "from [0] to [1]"],
  ["cluster.pools.a.taints.length=0", "from [0] to [1]"],
  ["cluster.pools[0]=x", "not a list"],
  ["cluster.pools.c.min=0", "pools.c.max: is missing"],
  ["cluster.pols.c.max=1", 'Did you mean "pools"?'],
  [`${"a.".repeat(100)}a=1`, "64 levels"],
])("refuses %s", (argument, cause) => {
  const faults = faultsOf(() => read(argument));
  expect(faults).toEqual([expect.stringContaining(cause)]);
  expect(faults[0]).toMatch(/^--set: /);
});

test("any key can be reached in quotes", async () => {
  const key = fc.string({ minLength: 1 }).filter((text) => text !== "__proto__");
  await fc.assert(
    fc.property(fc.array(key, { maxLength: 4 }), (keys) => {
      const config = {};
      applyOverride(
        config,
        parseOverride(`a${keys.map((text) => `[${JSON.stringify(text)}]`).join("")}=x=y`),
      );
      expect(valueAt(config, "scalebed:a", ...keys)).toBe("x=y");
    }),
  );
});

test("any argument sets its value or is refused, and touches no prototype", async () => {
  const parts = [..."a.=[]\"'\\:0", "[0]", ".a", "=1", ".constructor", ".prototype", ".__proto__"];
  const argument = fc
    .string({ unit: fc.constantFrom(...parts), maxLength: 6 })
    .map((text) => `a${text}=1`);
  await fc.assert(
    fc.property(fc.array(argument, { maxLength: 5 }), (set) => {
      const config = {};
      for (const text of set) {
        try {
          const override = parseOverride(text);
          applyOverride(config, override);
          expect(valueAt(config, ...override.path)).toEqual(override.value);
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }
      expect([...Object.keys(Object.prototype), ...Object.keys(Object)]).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
