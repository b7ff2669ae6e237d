import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../lib/model/errors";
import { MANIFEST_LIMITS } from "../../../lib/model/input-limits";
import { writeDocuments } from "../../../lib/model/kubernetes-yaml";
import { parseManifests } from "../../../lib/model/manifests";
import { configMap } from "../../support/charts";
import { faultsOf } from "../../support/faults";

const HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";

test.each([
  ["0644", 420],
  ["0o17", 15],
  ["-0x1F", -31],
  ["1_000", 1000],
  ["1e3", 1000],
  ["089", 89],
  ["yes", true],
  ["Off", false],
  ["~", null],
  ["2024-01-02", "2024-01-02"],
  ["12:30", "12:30"],
  ["=", "="],
  [".", "."],
  ["1.2.3", "1.2.3"],
  ['"yes"', "yes"],
  ["'goes\non\n\nhere'", "goes on\nhere"],
  ["[\n1,\n2\n]", [1, 2]],
  ["{ <<: { a: 1 }, b: 2, b: 3 }", { a: 1, b: 3 }],
])("reads %s as Kubernetes does", (text, value) => {
  expect(parseManifests(`${HEAD}value: ${text}`)[0]!.value).toEqual(value);
});

test("flattens lists, and skips empty documents and empty metadata", () => {
  const inner = {
    apiVersion: "v1",
    kind: "ConfigMapList",
    items: [configMap("b", { metadata: { labels: null, namespace: "" } })],
  };
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: [inner] });
  expect(parseManifests(`\ufeff---\r\n# nothing\r\n---\n${HEAD}---\n${list}`)).toEqual([
    configMap("a"),
    configMap("b"),
  ]);
});

test.each([
  ["words", /f: document 1 is not a Kubernetes object/],
  [`${HEAD}---\nkind: Pod`, /document 2 .* needs an apiVersion/],
  ["apiVersion: v1\nkind: Pod\nmetadata: { generateName: a- }", /generateName/],
  ["a: &a [*a]", /alias/],
])("refuses %j", (text, message) => {
  expect(() => parseManifests(text, "f")).toThrow(message);
});

const doubling = (seed: string, levels: number) =>
  Array.from(
    { length: levels },
    (_, i) => `a${i}: &a${i} ${i ? `[*a${i - 1}, *a${i - 1}]` : seed}\n`,
  ).join("");

test.each([
  ["a large text", "#".repeat(MANIFEST_LIMITS.bytes + 1), "limit of 64 MiB"],
  ["deep nesting", "[".repeat(1_000_000), "(100)"],
  ["aliases that multiply", doubling("a", 60), "limit of 64 MiB"],
  ["aliases of a long text", doubling("a".repeat(100_000), 12), "limit of 64 MiB"],
  [
    "many documents that each stay below it",
    `---\n${doubling("a", 20)}`.repeat(50),
    "limit of 64 MiB",
  ],
])("refuses %s, with the limit", (_, text, limit) => {
  expect(faultsOf(() => parseManifests(text))).toEqual([expect.stringContaining(limit)]);
});

test("a syntax error gives its line and quotes nothing", () => {
  const parse = () =>
    parseManifests(`%YAML 1.1\n---\n${HEAD}---\n${HEAD}data: { password: hunter2 ]`);
  expect(parse).toThrow(/line 10/);
  expect(parse).not.toThrow(/hunter2/);
});

test("what it writes, it reads back", async () => {
  const tricky = fc.oneof(
    fc.stringMatching(/^[-+0-9xXoeE_.:yn~<=]{0,6}$/),
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("a\n", "<<", "on"),
  );
  await fc.assert(
    fc.property(fc.dictionary(tricky, fc.oneof(tricky, fc.integer(), fc.boolean())), (data) => {
      const objects = JSON.parse(JSON.stringify([configMap("a", { data }), configMap("b")]));
      expect(parseManifests(writeDocuments(objects))).toEqual(objects);
    }),
    { numRuns: 300 },
  );
});

test("any text gives objects or a message", async () => {
  const pieces = fc.constantFrom(
    HEAD,
    "---\n",
    "items:",
    "kind: List\n",
    "&a ",
    "*a",
    "[",
    "{",
    "- ",
    "\n",
    "  ",
    "!!x ",
    ": ",
    "\0",
  );
  await fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      try {
        for (const each of parseManifests(parts.join(""))) expect(each.metadata.name).toBe("a");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
  );
});
