// The keys that say what a chart is rendered with, and which of its objects are wanted.
import { mkdtempSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Charts } from "../../../components/charts";
import { objectsOf } from "../../../components/charts/model/plan";
import { describeObject } from "../../../lib/model/kube-object";
import { clusterRole, configMap, failureOf, writeChart } from "../../support/charts";
import { profileWith } from "../../support/mocks";

const folder = mkdtempSync(path.join(os.tmpdir(), "scalebed-values-"));
const chart = path.join(folder, "app");
beforeAll(() =>
  writeChart(
    chart,
    [configMap("echo", { data: { json: "{{ toJson .Values | b64enc }}" } }), clusterRole("reader")],
    { "values.yaml": "unwanted: true\n" },
  ),
);
afterAll(() => rm(folder, { recursive: true }));

async function fileOf(name: string, content: string | Buffer): Promise<string> {
  await writeFile(path.join(folder, name), content);
  return path.join(folder, name);
}

async function rendered(args: object) {
  const { releases } = await Charts.planForTenant(profileWith(), {
    charts: { a: { chart, ...args } },
    namespaces: ["wva-7", "llmd-7"],
    namespaceKeys: { llmd: "llmd-7" },
    pr: 7,
  });
  return releases.flatMap(objectsOf);
}

async function valuesOf(args: object) {
  const [echo]: any[] = await rendered(args);
  return JSON.parse(Buffer.from(echo.data.json, "base64").toString());
}

test("files and values are layered as by Helm, however the files were saved", async () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
  const valuesFiles = await Promise.all([
    fileOf("a,b.yaml", "\ufeffimage: { name: a, tag: a, pull: a }\r\nunwanted: null\r\n"),
    fileOf("empty.yaml", "# Nothing yet\n"),
    fileOf("second.yaml", utf16("image: { tag: b, pull: b }\r\n")),
  ]);
  const ca = await fileOf("ca.crt", utf16("one\r\n{pr}\r\n"));
  expect(
    await valuesOf({
      valuesFiles,
      values: { image: { pull: "c" }, certs: [{ name: "ca", text: "" }] },
      valuesFromFiles: { "certs[0].text": ca, "files.ca\\.crt": ca },
    }),
  ).toEqual({
    image: { name: "a", tag: "b", pull: "c" },
    certs: [{ name: "ca", text: "one\n{pr}\n" }],
    files: { "ca.crt": "one\n{pr}\n" },
  });
});

test("only the two placeholders are replaced", async () => {
  const others = ["{{ .Release.Name }}", "{{pr}}", "${pr}", "{pod}", "{namespace}"];
  const values = { tag: "pr-{pr}", "{namespace.llmd}": [{ in: "{namespace.llmd}" }], others };
  expect(await valuesOf({ values })).toMatchObject({
    tag: "pr-7",
    "llmd-7": [{ in: "llmd-7" }],
    others,
  });
});

test("omit goes by the names that the chart gives", async () => {
  expect((await rendered({ omit: ["clusterrole/reader"] })).map(describeObject)).toEqual([
    "ConfigMap wva-7/echo",
  ]);
});

test.for<[object, RegExp]>([
  [{ values: { a: ["{namespace.lmd}"] } }, /^a.values.a.0: {namespace.lmd} names no .*: llmd\.$/],
  [{ values: { tag: { pr: null } } }, /^a.values.tag: must be in quotes, as "{pr}"/],
  [{ valuesFiles: ["/no/such.yaml"] }, /^a.valuesFiles: There is no file \/no\/such.yaml/],
  [{ valuesFromFiles: { ca: folder } }, /^a.valuesFromFiles.ca: There is no file/],
  [{ valuesFromFiles: { "a..b": "ca" } }, /^a.valuesFromFiles.a..b: is not the path of a value/],
  [{ omit: ["ConfigMap/eco"] }, /^a.omit: ConfigMap\/eco matches nothing.* has ConfigMap\/echo/],
  [{ omit: ["echo"] }, /^a.omit: has "echo", but each entry must be KIND\/NAME/],
])("%j is refused", async ([args, message]) => {
  expect(await failureOf(rendered(args))).toMatch(message);
});

test("a file that is not values, or not text, is refused", async () => {
  const list = await fileOf("list.yaml", "- a\n");
  expect(await failureOf(rendered({ valuesFiles: [list] }))).toContain("must hold a mapping");
  const der = await fileOf("ca.der", Buffer.from([0x30, 0x82, 0x00, 0xfe]));
  expect(await failureOf(rendered({ valuesFromFiles: { ca: der } }))).toContain("is not text");
});
