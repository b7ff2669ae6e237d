import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fillTemplate } from "../../../../components/suites/model/templates";
import { textsOf } from "../../../support/fuzz";

test("in any text, each reference is filled or reported, and the rest stays", async () => {
  const templates = textsOf(
    "{{",
    "}}",
    "{",
    "}",
    " ",
    "a",
    ".",
    "b",
    "{{a.b}}",
    "{{ a.b }}",
    "constructor",
    "$&",
  );
  await fc.assert(
    fc.property(templates, (template) => {
      const { text, bad } = fillTemplate(template, { a: { b: "filled" } });
      fc.pre(!/\{\{\s*a\s*\}\}/.test(template));
      expect(text).toBe(template.replace(/\{\{\s*a\.b\s*\}\}/g, "filled"));
      for (const { reference } of bad) expect(text).toContain(reference);
    }),
    { numRuns: 500 },
  );
});

test("a reference that is never closed is text, however long", () => {
  const template = `{{${" ".repeat(100_000)}a`;
  expect(fillTemplate(template, {})).toEqual({ text: template, bad: [] });
});
