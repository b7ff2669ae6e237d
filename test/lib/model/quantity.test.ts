import * as fc from "fast-check";
import { expect, test } from "vitest";
import { amountsOf, parseMilli } from "../../../lib/model/quantity";
import { textsOf } from "../../support/fuzz";

test.each([
  ["1", 1000],
  [2, 2000],
  ["500m", 500],
  [".5", 500],
  ["1.1", 1100],
  ["+3.", 3000],
  ["-1k", -1e6],
  ["1.5Gi", 1.5 * 2 ** 30 * 1000],
  ["0.1Ki", 102_400],
  ["129e6", 129e9],
  ["1E", 1e21],
  ["1E3", 1e6],
  ["1e-1", 100],
  ["100u", 1],
  ["1n", 1],
  ["1e-99999999999", 1],
])("%s is %d thousandths", (quantity, milli) => {
  expect(parseMilli(quantity)).toBe(milli);
});

test.each(["", ".", "Gi", "1K", "1gi", "1 Gi", "1GB", "1e", "0x10"])(
  "%j is no quantity",
  (text) => {
    expect(parseMilli(text)).toBeUndefined();
    expect(() => amountsOf({ memory: text })).toThrow(`memory: "${text}" is not a quantity`);
  },
);

test("CPU is counted in millicores, and the rest in whole units, rounded up", () => {
  expect(amountsOf({ cpu: "1.5", memory: "1500m", pods: 110 })).toEqual({
    cpu: 1500,
    memory: 2,
    pods: 110,
  });
});

test("decimal fractions lose nothing to floating point", async () => {
  await fc.assert(
    fc.property(fc.nat(), (milli) => parseMilli((milli / 1000).toFixed(3)) === milli),
  );
});

test("any text is no quantity, or a finite one whose sign turns with a minus", async () => {
  await fc.assert(
    fc.property(textsOf("0", "1", "9", ".", "e", "E", "+", "Ki", "M", "m", "n"), (text) => {
      const milli = parseMilli(text);
      if (milli === undefined || /^[-+]/.test(text)) return;
      expect(Number.isFinite(milli)).toBe(true);
      expect(milli + parseMilli(`-${text}`)!).toBe(0);
    }),
    { numRuns: 1000 },
  );
});
