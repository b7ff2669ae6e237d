import { mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../components/core/model/stack";
import { InputError } from "../../lib/model/errors";
import {
  formatStackFile,
  parseStackFile,
  readStackFile,
  type ReadOptions,
} from "../../program/read-file";
import { faultsOf } from "../support/faults";

const CLEAN = `config:
  scalebed:cluster:
    platform: local
    kubernetesVersion: "1.34"
    scaleDownAfter: 1h30m
    pools:
      gpu:
        max: 3
        gpu: { model: h100, taint: false }
        taints: ["dedicated=ml:NoSchedule"]
  scalebed:keda:
    version: 2.19.0
`;

const read = (content: string | Buffer, options?: ReadOptions) =>
  parseStackFile(content, "f.yaml", options);
const faults = (content: string | Buffer, options?: ReadOptions) =>
  faultsOf(() => read(content, options));
const edit = (from: string, to: string) => CLEAN.replace(from, to);
const withValues = (values: string) => `${CLEAN}    source: chart\n    values: ${values}\n`;
const utf16 = (text: string) => Buffer.from(text, "utf16le");

describe("gives the clean file's result for", () => {
  test.each<[string, string | Buffer]>([
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["a BOM", `\ufeff${CLEAN}`],
    ["UTF-16LE", utf16(`\ufeff${CLEAN}`)],
    ["UTF-16BE", utf16(`\ufeff${CLEAN}`).swap16()],
    ["document marks", `---\n${CLEAN}---\n`],
    ["a platform in capitals", edit("local", "LOCAL")],
    ["a model in capitals", edit("h100", "H100")],
    ["a taint's effect in lower case", edit("NoSchedule", "noschedule")],
    ["a quoted number", edit("max: 3", 'max: "3"')],
    ["a quoted boolean", edit("false", '"False"')],
    ["no for false", edit("false", "no")],
    ["an unquoted version", edit('"1.34"', "1.34")],
    ["v prefixes", edit('"1.34"', "v1.34").replace("2.19", "v2.19")],
    ["a spaced duration", edit("1h30m", "1H 30M")],
    ["empty keys", edit("max: 3", "max: 3\n        min:\n        labels:") + "  scalebed:ttl:\n"],
    ["a tab after a colon", edit("max: 3", "max:\t3")],
    ["merge keys", `x-pool: &pool { max: 3, taints: [] }\n${edit("max: 3", "<<: *pool")}`],
    ["no prefix, in a project called scalebed", CLEAN.replaceAll("scalebed:", "")],
    ["other programs' keys", `${CLEAN}  azure-native:location: westus\n`],
    ["a section as JSON text", edit("\n    version: 2.19.0", ` '{"version": "2.19.0"}'`)],
  ])("%s", (_, content) => {
    const { spec, warnings } = read(content);
    expect(spec).toEqual(read(CLEAN).spec);
    expect(warnings).toEqual([]);
  });
});

describe("names the line and the cause of", () => {
  test.each<[string, string | Buffer, RegExp]>([
    ["a tab", edit("    platform", "\tplatform"), /^f.yaml:3: .*tab/],
    [
      "a key given twice",
      edit("max: 3", "max: 3\n        max: 4"),
      /^f.yaml:9: .*twice, first on line 8/,
    ],
    ["a section given twice", `${CLEAN}  keda: {}\n`, /^f.yaml:13: .*same key as "scalebed:keda"/],
    ["a missing config:", CLEAN.replace(/^config:\n|^ {2}/gm, ""), /^f.yaml:1: .*outside config:/],
    ["a misspelt config:", edit("config", "Config"), /^f.yaml:1: .*Did you mean "config"/],
    ["a misspelt prefix", edit("scalebed:keda", "scalbed:keda"), /^f.yaml:11: .*"scalebed:keda"/],
    [
      "the prefix as a block",
      `${CLEAN}  scalebed: { ttl: 1h }\n`,
      /^f.yaml:13: .*part of each key/,
    ],
    ["an empty file", "", /^f.yaml:1: scalebed:cluster: is missing/],
    ["a list for a file", "- a\n", /^f.yaml:1: got a list/],
    ["a second document", `${CLEAN}---\na: b\n`, /^f.yaml:13: .*second document/],
    ["an unclosed quote", edit("2.19.0", '"2.19.0'), /^f.yaml:1[23]: .*quote/],
    ["UTF-16 with no mark", utf16(CLEAN), /^f.yaml:1: .*UTF-16/],
    ["Latin-1", Buffer.from(`${CLEAN}# caf\u00e9\n`, "latin1"), /^f.yaml:13: .*UTF-8/],
    ["a no-break space", edit("max: 3", "max\u00a0: 3"), /^f.yaml:8: .*max\\u00a0.*"max"/],
    ["a no-break space after a key", edit("platform: ", "platform:\u00a0"), /^f.yaml:3: .*\\u00a0/],
    ["a Markdown fence", `\`\`\`yaml\n${CLEAN}\`\`\`\n`, /^f.yaml:1: .*Markdown/],
    ["a control character", edit("local", "\u001b[31m"), /^f.yaml:3: .*\\u001b/],
    ["__proto__", withValues("{ __proto__: { a: 1 } }"), /^f.yaml:14: .*__proto__/],
    ["an unquoted date", withValues("{ day: 2026-01-31 }"), /^f.yaml:14: .*date.*quotes/],
    ["a key that YAML changes", withValues("{ 1.10: a }"), /^f.yaml:14: .*"1.10".*quotes/],
    ["an unquoted template", withValues("{{ a }}"), /^f.yaml:14: .*\{\{ in quotes/],
    ["a tag", withValues("{ a: !Ref b }"), /^f.yaml:14: .*tag/],
    ["an alias with no anchor", withValues("*a"), /^f.yaml:14: .*no anchor/],
    ["an alias inside its anchor", withValues("&a { b: *a }"), /^f.yaml:14: .*itself/],
    ["a merge key in quotes", withValues('{ "<<": a }'), /^f.yaml:14: .*this key in quotes/],
    ["a merge of text", withValues("{ <<: a }"), /^f.yaml:14: .*only blocks/],
    ["a version range", edit("2.19.0", "^2"), /^f.yaml:12: .*got "\^2".*not a range/],
    ["a pasted [secret]", withValues('{ a: "[secret]" }'), /^f.yaml:14: .*only stands for/],
  ])("%s", (_, content, expected) => {
    expect(faults(content)[0]).toMatch(expected);
  });
});

test("reports faults of YAML, keys, values and rules together, in the order of the file", () => {
  const content = edit("local", "lcoal")
    .replace('"1.34"', "1.20")
    .replace("max: 3", "mxa: many")
    .replace("h100", "h100, model: t4")
    .replace("2.19.0", "latest");
  expect(faults(content, { set: ["ttl=soon"] })).toEqual([
    expect.stringMatching(
      /^f.yaml:3: scalebed:cluster.platform: got "lcoal".*Did you mean "local"\?$/,
    ),
    expect.stringMatching(/^f.yaml:4: scalebed:cluster.kubernetesVersion: .*1\.20/),
    expect.stringMatching(/^f.yaml:8: scalebed:cluster.pools.gpu.mxa: .*Did you mean "max"\?/),
    expect.stringMatching(
      /^f.yaml:8: .*mxa: got "many", but it must be a whole number from 0 to 5000/,
    ),
    expect.stringMatching(/^f.yaml:9: .*gpu.model: is given twice/),
    expect.stringMatching(/^f.yaml:12: scalebed:keda.version: got "latest"/),
    expect.stringMatching(/^--set: scalebed:ttl: got "soon"/),
  ]);
});

test("Markdown's fences are the only faults of a file that was pasted with them", () => {
  const shown = faults(`\`\`\`yaml\n# From a web page\n${CLEAN}\`\`\`\n`);
  expect(shown).toEqual(
    [1, 15].map((line) => expect.stringContaining(`f.yaml:${line}: is a Markdown`)),
  );
});

test("one tab is one fault", () => {
  expect(faults(edit("    platform", "\tplatform"))).toHaveLength(1);
});

test("points at the anchor for a bad value that was merged in", () => {
  const content = `x-pool: &pool\n  max: -1\n${edit("max: 3", "<<: *pool")}`;
  expect(faults(content)).toEqual([expect.stringMatching(/^f.yaml:2: .*pools.gpu.max: got -1/)]);
});

test("in another project, keys need the prefix", () => {
  const project = "suite";
  expect(faults(edit("scalebed:cluster", "cluster"), { project })).toEqual([
    expect.stringMatching(/^f.yaml:2: suite:cluster: .*Did you mean "scalebed:cluster"/),
  ]);
  const { spec, warnings } = read(`${CLEAN}  ttl: 1h\n  replicas: 3\n`, { project });
  expect(spec.ttl).toBeUndefined();
  expect(warnings).toEqual([expect.stringMatching(/^f.yaml:13: suite:ttl: .*does not read it/)]);
});

test("warns where YAML changes what was typed", () => {
  expect(read(edit("max: 3", "max: 010")).warnings).toEqual([
    expect.stringMatching(/^f.yaml:8: .*reads 010 as 8/),
  ]);
});

test("leaves secrets encrypted, and never shows them", () => {
  const secret = "{ secure: v1:CIPHER }";
  const content = `encryptionsalt: salt\n${withValues(`{ a: [${secret}] }`)}    namespace: ${secret}\n`;
  const { spec, config, settings, secretSections } = read(content);
  expect(spec.keda).toMatchObject({ values: { a: ["[secret]"] }, namespace: "[secret]" });
  expect(config["scalebed:keda"]).toMatchObject({ namespace: { secure: "v1:CIPHER" } });
  expect([settings, secretSections]).toEqual([{ encryptionsalt: "salt" }, ["keda"]]);

  const refused = faults(edit("max: 3", `max: ${secret}`));
  expect(refused).toEqual([expect.stringMatching(/max: is encrypted.*without --secret/)]);
  expect(refused.join()).not.toContain("CIPHER");
});

describe("refuses, with the limit,", () => {
  const list = (item: string, length: number) => `[${Array(length).fill(item).join(",")}]`;
  const doubling = (seed: string, level: (alias: string) => string) =>
    Array.from(
      { length: 30 },
      (_, i) => `x-${i}: &a${i} ${i === 0 ? seed : level(`*a${i - 1}`)}\n`,
    ).join("");
  const pools = Array.from({ length: LIMITS.pools }, (_, i) => `      p${i}: { max: 1 }\n`).join(
    "",
  );

  test.each([
    ["a large file", CLEAN + "#".repeat(LIMITS.fileBytes), "1024 KiB"],
    [
      "more config than Pulumi can pass",
      withValues(`{ a: ${"x".repeat(LIMITS.configBytes)} }`),
      "128 KiB",
    ],
    ["deep nesting", withValues("[".repeat(500_000)), "64 levels"],
    [
      "deep nesting in JSON text",
      `${CLEAN}  scalebed:ttl: '${"[".repeat(50_000)}${"]".repeat(50_000)}'`,
      "64 levels",
    ],
    ["many aliases", `x-a: &a 1\nx-b: ${list("*a", 1001)}`, "1000 aliases"],
    ["aliases that multiply", doubling("a", (alias) => list(alias, 2)), "50000 values"],
    [
      "merges that multiply",
      doubling("{}", (alias) => `{ <<: ${list(alias, 2)} }`),
      "50000 values",
    ],
    [
      "aliases of a long text",
      doubling("a".repeat(100_000), (alias) => list(alias, 2)),
      "1024 KiB",
    ],
    ["many pools", edit("pools:\n", `pools:\n${pools}`), "100 pools"],
  ])("%s", (_, content, limit) => {
    expect(faults(content)).toEqual([expect.stringContaining(limit)]);
  });

  test("to show every one of very many faults", () => {
    const shown = faults(edit('["dedicated=ml:NoSchedule"]', list("x", 150)));
    expect(shown).toHaveLength(101);
    expect(shown.at(-1)).toBe("... and 50 more.");
  });
});

test("reads from disk, and says why it cannot", async () => {
  const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-file-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = path.join(folder, "Pulumi.a.yaml");
  await expect(readStackFile(file)).rejects.toThrow(`${file}: there is no such file`);
  await expect(readStackFile(folder)).rejects.toThrow("this is a folder");
  await writeFile(file, CLEAN);
  expect(await readStackFile(file)).toEqual(read(CLEAN));
});

test("a damaged file is read, or refused with a place for every fault", async () => {
  const marks = [
    ..."\n\t :-[]{},\"'#&*!|>?%@",
    "<<: ",
    "*a",
    "&a ",
    "~",
    "1.0",
    "constructor",
    "secure: ",
  ];
  const damage = fc.tuple(fc.nat(CLEAN.length), fc.nat(12), fc.constantFrom("", ...marks));
  await fc.assert(
    fc.property(fc.array(damage, { minLength: 1, maxLength: 4 }), (damages) => {
      const content = damages.reduce(
        (text, [at, cut, mark]) => text.slice(0, at) + mark + text.slice(at + cut),
        CLEAN,
      );
      let stack;
      try {
        stack = read(content);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.faults).not.toEqual([]);
        for (const { location } of error.faults) expect(location).toMatch(/^f.yaml:[1-9]\d*$/);
        return;
      }
      expect(read(formatStackFile(stack)).spec).toEqual(stack.spec);
    }),
    { numRuns: 300 },
  );
});

test("any values survive being written and read", async () => {
  const values = fc
    .dictionary(fc.string({ unit: "binary" }), fc.jsonValue({ stringUnit: "binary", maxDepth: 3 }))
    .map((value) => JSON.stringify(value))
    .filter((json) => !json.includes("__proto__"));
  const { config: clean } = read(CLEAN);
  await fc.assert(
    fc.property(values, (json) => {
      const config = { ...clean, "other:values": JSON.parse(json) };
      expect(read(formatStackFile({ settings: {}, config })).config).toEqual(config);
    }),
    { numRuns: 100 },
  );
});
