// The command line reads a stack file itself. This shows that it sees what the real Pulumi sees.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "../../lib/host/folders";
import { ensureProgram } from "../../lib/host/tools";
import { formatStackFile, parseStackFile, readStackFile } from "../../program/read-file";
import { resolvePlain } from "../../program/reading/scalars";
import { Project, type CallOptions } from "../support/project";

const options = { project: "my-suite" };
const dist = path.join(packageRoot(), "dist");
const PROGRAM = `
const { readStackConfig, secretSections } = require(${JSON.stringify(`${dist}/program/config.js`)});
require("node:fs").writeFileSync("seen.json", JSON.stringify([readStackConfig(), secretSections()]));
`;

let project: Project;
let program: string;
let file: string;
let salt: string;

const pulumi = (args: string[], call?: CallOptions) =>
  project.run(program, [...args, "--stack", "dev", "--non-interactive"], call);

async function configOfPulumi() {
  const { stdout } = await pulumi(["config", "--json"]);
  const entries = Object.entries<any>(JSON.parse(stdout));
  return Object.fromEntries(
    entries.map(([key, { value, objectValue }]) => [key, objectValue ?? value]),
  );
}

beforeAll(async () => {
  program = await ensureProgram("pulumi");
  const env: Record<string, string> = {
    PATH: `${path.dirname(program)}${path.delimiter}${process.env.PATH}`,
    PULUMI_CONFIG_PASSPHRASE: "test",
  };
  project = await Project.create(env);
  env.PULUMI_BACKEND_URL = `file://${project.root}`;
  env.PULUMI_HOME = path.join(project.root, "pulumi-home");
  await project.write(
    "Pulumi.yaml",
    "name: my-suite\nruntime: { name: nodejs, options: { typescript: false } }\n",
  );
  await project.write("index.js", PROGRAM);
  await pulumi(["stack", "init"]);
  file = path.join(project.root, "Pulumi.dev.yaml");
  salt = await readFile(file, "utf8");
});

afterAll(() => project.remove());

const pieces = ["0", "1", "7", "9", "_", ".", "e", "E", "x", "o", "b", "f", "+", "-"];
const numberLike = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });
const SCALARS = [
  ...[
    "yes",
    "No",
    "on",
    "y",
    "True",
    "tRUE",
    "~",
    "Null",
    "1.30",
    "010",
    "089",
    "0x1F",
    "0o17",
    "1_000",
  ],
  ...[
    "1e3",
    "1:30",
    "1e999",
    "2026-13-45",
    "2026-02-30",
    "12345678901234567890123",
    "9007199254740993",
  ],
  ...(await fc.sample(numberLike, { seed: 1, numRuns: 1500 })).filter((text) => text !== "-"),
];

const valuesFile = (lines: string[]) =>
  [
    salt.trim(),
    "x-a: &a { one: a, two: a, deep: { a: 1 } }",
    "x-b: &b { <<: *a, two: b, three: b, deep: { b: 1 } }",
    "config:",
    "  scalebed:config:cluster: { platform: local }",
    "  scalebed:keda:",
    "    source: chart",
    "    values:",
    ...lines.map((line) => `      ${line}`),
    "",
  ].join("\n");

test("both read the same values from unquoted text, merges, CRLF and UTF-16", async () => {
  const text = valuesFile([
    "merged: { one: own, <<: [*a, *b] }",
    "nested: *b",
    "tagged: !!str 1.30",
    "keys: { 1: a, true: b, 1.5: c, é: ü }",
    "literal: |",
    "  two",
    "  lines",
    ...SCALARS.map((scalar, index) => `v${index}: ${scalar}`),
  ]);
  const bytes = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  await writeFile(file, bytes);
  expect(parseStackFile(bytes, file, options).config).toEqual(await configOfPulumi());
});

test("Pulumi reads a file that we wrote as the values that we meant", async () => {
  const stack = parseStackFile(valuesFile([]), file, options);
  const texts = [...SCALARS, "2026-01-31", "a\nb\n", "\u0085\u2028\u007f\ufeff", " # ${x} ", "🙂"];
  const values = { ...Object.fromEntries(texts.map((text) => [text, text])), n: [1e21, 0.5, null] };
  const config = { ...stack.config, "scalebed:keda": { source: "chart", values } };
  await writeFile(file, formatStackFile({ ...stack, config }));
  expect(await configOfPulumi()).toEqual(config);
  expect((await readStackFile(file, options)).config).toEqual(config);
});

test("Pulumi rewrites the dates that we refuse", async () => {
  const dates = ["2026-01-31", "2026-1-2", "2026-01-31T10:00:00Z", "2026-01-31 10:00:00.5"];
  await writeFile(file, valuesFile(dates.map((date, index) => `v${index}: ${date}`)));
  const { values } = (await configOfPulumi())["scalebed:keda"];
  for (const [index, date] of dates.entries()) {
    expect(resolvePlain(date)).toBeInstanceOf(Date);
    expect(values[`v${index}`]).toMatch(/ \+0000 UTC$/);
  }
});

test("a program in a project of another name gets the file's spec, and its secrets", async () => {
  await writeFile(
    file,
    `\ufeff${salt}config:
  ttl-of-my-own: 5
  scalebed:pr: 12
  scalebed:ttl:
  scalebed:cluster:
    platform: Local
    kubernetesVersion: 1.33
    featureGates:
    pools:
      cpu: &cpu { max: "3", size: { cpu: 0.5 }, taints: ~ }
      gpu: { <<: *cpu, gpu: { model: H100, taint: no } }
`,
  );
  await pulumi([
    ...["config", "set-all", "--path"],
    ...["--plaintext", "scalebed:cluster.pools.gpu.min=1"],
    ...["--plaintext", 'scalebed:cluster.pools.gpu.labels["example.com/v"]=1.10'],
    ...["--plaintext", "scalebed:keda.version=v2.19.0"],
    ...["--secret", "scalebed:keda.namespace=hidden"],
  ]);
  const { spec, secretSections } = await readStackFile(file, options);
  expect(spec).toMatchObject({
    pr: 12,
    cluster: { pools: { gpu: { min: 1, max: 3, labels: { "example.com/v": "1.10" } } } },
    keda: { version: "2.19.0", namespace: "[secret]" },
  });
  expect(secretSections).toEqual(["keda"]);

  await pulumi(["preview"]);
  const seen = JSON.parse(await readFile(path.join(project.root, "seen.json"), "utf8"));
  expect(seen).toEqual([{ ...spec, keda: { ...spec.keda, namespace: "hidden" } }, ["keda"]]);
});
