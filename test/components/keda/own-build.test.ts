import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Keda } from "../../../components/keda";
import { findKedaPrograms } from "../../../components/keda/host/programs";
import { toolsFor } from "../../../program/needs";
import { parseStack } from "../../../program/parse";
import { configMap } from "../../support/charts";
import { faultsOf } from "../../support/faults";
import { declare, profileWith } from "../../support/mocks";

let root: string;
beforeAll(async () => {
  root = await mkdtemp(path.join(os.tmpdir(), "scalebed-keda-"));
  await declare(() => undefined);
});
afterAll(() => rm(root, { recursive: true }));

async function folderWith(name: string, files: Record<string, number>) {
  const folder = path.join(root, name);
  await mkdir(folder);
  for (const [file, mode] of Object.entries(files))
    await writeFile(path.join(folder, file), "", { mode });
  return folder;
}

it.each([
  ["keda", "keda-admission-webhooks"],
  ["keda-operator", "keda-webhooks"],
])("finds the binaries %s and %s", async (operator, webhooks) => {
  const files = { [operator]: 0o755, "keda-adapter": 0o755, [webhooks]: 0o755 };
  const folder = await folderWith(operator, files);
  expect(await findKedaPrograms(folder)).toEqual({
    operator: path.join(folder, operator),
    adapter: path.join(folder, "keda-adapter"),
    webhooks: path.join(folder, webhooks),
  });
});

it("refuses, while planning, what is missing, cannot run, or is not KEDA", async () => {
  const capabilities = { hpaScaleToZero: true, podsExecute: false, realGpus: false };
  const plan = (args: object) => Keda.plan(profileWith({ capabilities }), args);
  const programs = await folderWith("half", { keda: 0o755 });
  await expect(plan({ programs })).rejects.toThrow(/^scalebed:keda.programs: .*no keda-adapter in/);
  await expect(plan({ programs: await folderWith("plain", { keda: 0o644 }) })).rejects.toThrow(
    /^scalebed:keda.programs: .*keda is not executable/,
  );
  await expect(Keda.plan(profileWith(), { programs })).rejects.toThrow(
    /programs: .*cluster.images/,
  );

  const file = path.join(root, "other.json");
  await expect(plan({ manifests: file })).rejects.toThrow(/keda.manifests: There is no file/);
  await expect(plan({ manifests: root })).rejects.toThrow(/keda.manifests: .*no kustomization/);
  await writeFile(file, JSON.stringify(configMap("c")));
  await expect(plan({ manifests: file })).rejects.toThrow(/keda.manifests: They lack .*\/keda,/);
});

it.each([
  ["kind", { programs: "./bin" }, /keda.programs: would not run .*cluster.images/],
  ["local", { manifests: "./config", source: "chart" }, /keda.manifests: .*source is chart/],
  ["kind", { manifests: "./config", values: { a: 1 } }, /keda.values: is for the Helm chart/],
])("refuses on %s %j", (platform, keda, message) => {
  expect(faultsOf(() => parseStack({ cluster: { platform }, keda }))).toEqual([
    expect.stringMatching(message),
  ]);
});

it("installs neither Scalebed's KEDA nor Helm for the user's own", () => {
  const needs = (platform: string, keda: object) =>
    JSON.stringify(toolsFor(parseStack({ cluster: { platform }, keda })));
  expect(needs("local", { manifests: "./config" })).toContain("keda-operator");
  expect(needs("local", { programs: "./bin" })).toContain('{"manifests":"keda"}');
  expect(needs("local", { manifests: "./config", programs: "./bin" })).not.toContain("keda");
  expect(needs("kind", { manifests: "./config", version: "2.20.2" })).not.toMatch(/keda|helm/);
});
