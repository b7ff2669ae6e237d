import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatDuration, milliseconds } from "../../../lib/model/duration";
import {
  duration,
  exactVersion,
  labels,
  minorVersion,
  sha256,
  text,
  wholeNumber,
} from "../../../components/core/schema";

test("an unquoted 1.30 gets its zero back, and a quoted 1.3 does not", () => {
  expect([1.3, 1.34, "v1.30", " 1.30 "].map((given) => minorVersion.parse(given))).toEqual([
    "1.30",
    "1.34",
    "1.30",
    "1.30",
  ]);
  for (const given of ["1.3", "1.34.2", 1, "latest"])
    expect(minorVersion.safeParse(given).success).toBe(false);
});

test("text refuses a number that may have lost digits", () => {
  expect([7, true].map((given) => text.parse(given))).toEqual(["7", "true"]);
  expect(() => text.parse(2 ** 60)).toThrow("in quotes");
  expect(() => labels.parse({ version: 1.1 })).toThrow("in quotes");
});

test.each(["latest", "^2", "2.19", "2.x", ">=2.19.0", 2.19, ""])(
  "%j is not an exact version",
  (given) => {
    expect(() => exactVersion.parse(given)).toThrow("not a range or a tag");
  },
);

test.each(["", " ", "1.5", 1.5, "0x1", "1,000", true, -1, 11, 1e30])(
  "%j is not from 0 to 10",
  (given) => {
    expect(() => wholeNumber(0, 10).parse(given)).toThrow("a whole number from 0 to 10");
  },
);

test("a digest may have its prefix and capitals", () => {
  expect(sha256.parse(`SHA256:${"AB".repeat(32)}`)).toBe("ab".repeat(32));
});

test("a duration keeps its length in any case and spacing", async () => {
  await fc.assert(
    fc.property(fc.nat(), (ms) => {
      const typed = formatDuration(ms).replace(/[a-z]+/g, (unit) => `${unit.toUpperCase()} `);
      expect(milliseconds(duration.parse(typed))).toBe(ms);
    }),
  );
});

test("whatever passes as a duration is amounts with units", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."015.-e smhd"), maxLength: 5 }), (typed) => {
      const { success, data = "" } = duration.safeParse(typed);
      expect(success).toBe(/^( *\d+(\.\d+)? *(ms|s|m|h|d))+ *$/.test(typed));
      if (success) expect(milliseconds(data)).toBeGreaterThanOrEqual(0);
    }),
    { numRuns: 3000 },
  );
});
