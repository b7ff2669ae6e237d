import * as fc from "fast-check";
import { expect, test } from "vitest";
import { chartSource } from "../../../../components/charts/model/source";
import { InputError } from "../../../../lib/model/errors";
import { printable } from "../../../../lib/model/urls";
import { textsOf } from "../../../support/fuzz";

test("any reference names a chart or is refused, and its password never shows", async () => {
  const rest = textsOf("host", ":", "8080", "/", "app", ".tgz", "?", "#", "[", "%", " ");
  const schemes = fc.constantFrom("https", "oci", "ftp");
  const marks = fc.constantFrom("", "/", "#", "?", "@", ":", "%");
  await fc.assert(
    fc.property(schemes, marks, rest, (scheme, mark, tail) => {
      const chart = `${scheme}://me:hunter2${mark}hunter2@example.com${tail}`;
      expect(printable(chart)).not.toContain("hunter2");
      try {
        expect(chartSource({ chart, version: "1.0.0" }).type).not.toBe("local");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(String(error)).not.toContain("hunter2");
      }
    }),
    { numRuns: 500 },
  );
});
