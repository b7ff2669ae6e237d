import { expect, test } from "vitest";
import YAML from "yaml";
import { parseStackFile } from "../../program/read-file";
import { codeBlocks } from "../support/docs";

/** What an example may take for granted of the sections that it leaves out. */
const REST = {
  "scalebed:cluster": { platform: "local", pools: { gpu: { max: 1, gpu: { model: "h100" } } } },
  "scalebed:tenants": { e2e: {} },
};

const examples = codeBlocks("yaml").filter(({ code }) => /^ *scalebed:\w+:/m.test(code));

test("the manual has examples", () => {
  expect(examples.length).toBeGreaterThan(15);
});

test.each(examples)("a stack file in $page is valid", ({ page, code }) => {
  const shown = YAML.parse(code);
  const config = { ...REST, ...(shown.config ?? shown) };
  expect(parseStackFile(YAML.stringify({ config }), page).spec).toBeDefined();
});
