import { globSync } from "node:fs";
import { expect, test } from "vitest";
import { literalPattern } from "../../lib/model/text";
import { textOf } from "../support/docs";

/** Each source file, with the texts that it joins by `+` in one piece. */
const sources = globSync("{cli,components,diagnosis,lib,program,testing}/**/*.ts").map((file) =>
  textOf(file).replace(/["`] \+\s+["`]/g, ""),
);

const messages = [...textOf("docs/troubleshooting.md").matchAll(/^\| (`.*?`) +\| /gm)].flatMap(
  ([, cell]) => [...cell!.matchAll(/`(.*?)`/g)].map(([, message]) => message!),
);

test("the page quotes messages", () => {
  expect(messages.length).toBeGreaterThan(40);
});

test.each(messages)("the source says: %s", (message) => {
  const parts = message.split("…").map(literalPattern);
  const pattern = new RegExp(parts.join(String.raw`\$\{.*?\}`));
  expect(sources.some((source) => pattern.test(source))).toBe(true);
});
