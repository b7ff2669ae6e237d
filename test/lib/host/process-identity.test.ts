// The way that macOS takes, with this machine's `ps`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, symlink } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { fateOf } from "../../../cli/operations/lock-holders";
import { identify, isAlive } from "../../../lib/host/process-identity";

vi.mock("node:child_process", { spy: true });

beforeEach(() => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  vi.mocked(execFileSync).mockClear();
  return () => platform.mockRestore();
});

async function sleeper(name: string) {
  const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-identity-"));
  await symlink("/bin/sleep", path.join(folder, name));
  const child = spawn(path.join(folder, name), ["600"]);
  onTestFinished(() => (child.kill(), rm(folder, { recursive: true })));
  await once(child, "spawn");
  return child;
}

test("a process is polled without a ps for each look, and its end is seen at once", async () => {
  const child = await sleeper("daemon");
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const identity = identify(child.pid!)!;
  for (let look = 0; look < 20; look++) expect(isAlive(identity)).toBe(true);
  expect(isAlive({ ...identity, started: "long ago" })).toBe(false);
  child.kill();
  await once(child, "exit");
  expect(isAlive(identity)).toBe(false);
  expect(execFileSync).toHaveBeenCalledTimes(1);
});

test("a lock's process id that another program now has is a dead run", async () => {
  const fateAs = async (name: string) =>
    fateOf({ host: os.hostname(), pid: (await sleeper(name)).pid! });
  expect([await fateAs("pulumi"), await fateAs("editor")]).toEqual(["running", "dead"]);
  expect(execFileSync).toHaveBeenCalledWith(
    "ps",
    expect.arrayContaining(["comm="]),
    expect.anything(),
  );
});
