import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { DiagnosisFolder } from "../../diagnosis/folder";

let root: string;
beforeEach(async () => {
  root = await mkdtemp(path.join(os.tmpdir(), "scalebed-diagnosis-"));
});
afterEach(() => rm(root, { recursive: true, force: true }));

async function written(by: "run" | "diagnose", page: string) {
  const folder = await DiagnosisFolder.choose("ci", root);
  await folder.begin(by);
  await folder.write("timeline.html", page);
  return folder;
}

it("refuses a folder with other files in it, and a file", async () => {
  const file = path.join(root, "summary.md");
  await writeFile(file, "mine");
  await expect(DiagnosisFolder.choose("ci", root)).rejects.toThrow(/holds other files/);
  await expect(DiagnosisFolder.choose("ci", file)).rejects.toThrow(/a file is in the way/);
});

it("keeps a run's recording through later looks, until the next run", async () => {
  await written("run", "recorded");
  await written("diagnose", "first look");
  await written("diagnose", "second look");
  expect(await readFile(path.join(root, "failed-run/timeline.html"), "utf8")).toBe("recorded");
  await (await written("run", "recorded again")).clear();
  expect(existsSync(root)).toBe(false);
});

it("clears only what it wrote", async () => {
  const folder = await written("run", "recorded");
  await writeFile(path.join(root, "notes.txt"), "mine");
  await folder.clear();
  expect((await readdir(root)).sort()).toEqual([".scalebed-diagnosis", "notes.txt"]);
});
