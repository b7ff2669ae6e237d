import { mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import {
  isHandedOver,
  kubeconfigFile,
  readHandOver,
  writeHandOver,
} from "../../../../components/suites/host/hand-over";

let home: string;
const spec = (stack: string, tenants: string[]): any => ({
  stack,
  outputs: {
    kubeconfig: "secret of the admin",
    tenants: Object.fromEntries(
      tenants.map((name) => [name, { kubeconfig: `secret of tenant ${name}` }]),
    ),
    workers: { admin: "secret of the worker" },
  },
});

beforeAll(async () => {
  home = await mkdtemp(path.join(os.tmpdir(), "scalebed-home-"));
  vi.stubEnv("SCALEBED_HOME", home);
});
afterAll(() => rm(home, { recursive: true }));

test("each kubeconfig becomes a private file of its own, and the outputs name the files", async () => {
  await writeHandOver(spec("a", ["admin"]));
  const { outputs } = (await readHandOver("a"))!;
  const files = [outputs.kubeconfig, outputs.tenants.admin.kubeconfig, outputs.workers!.admin];
  expect(await Promise.all(files.map((file) => readFile(file, "utf8")))).toEqual([
    "secret of the admin",
    "secret of tenant admin",
    "secret of the worker",
  ]);
  for (const file of files) expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(JSON.stringify(outputs)).not.toContain("secret");
});

test("a removed tenant's kubeconfig goes", async () => {
  await writeHandOver(spec("b", ["one", "two"]));
  await writeHandOver(spec("b", ["two"]));
  expect(await readdir(path.dirname(kubeconfigFile("b")))).toEqual([
    "admin",
    "tenant-two",
    "worker-admin",
  ]);
});

test("an edited or deleted file is noticed", async () => {
  await writeHandOver(spec("c", ["one"]));
  expect(await isHandedOver(spec("c", ["one"]))).toBe(true);
  await writeFile(kubeconfigFile("c", "one"), "edited");
  expect(await isHandedOver(spec("c", ["one"]))).toBe(false);
  await rm(kubeconfigFile("c", "one"));
  expect(await readHandOver("c")).toBeUndefined();
});
