import { mkdtemp, rm, truncate, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { readManifests } from "../../../../components/charts/host/manifest-files";
import { MANIFEST_LIMITS } from "../../../../lib/model/input-limits";
import { configMap } from "../../../support/charts";

const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-manifests-"));
const source = path.join(folder, "objects.yaml");
afterAll(() => rm(folder, { recursive: true }));

test("reads a file that PowerShell wrote", async () => {
  const object = configMap("a", { data: { greeting: "grüß" } });
  await writeFile(source, `\ufeff${JSON.stringify(object)}\r\n`, "utf16le");
  expect(await readManifests({ source })).toEqual([object]);
});

test("stops reading at the limit", async () => {
  await writeFile(source, "");
  await truncate(source, MANIFEST_LIMITS.bytes * 100);
  await expect(readManifests({ source })).rejects.toThrow("is larger than the limit of 64 MiB");
});
