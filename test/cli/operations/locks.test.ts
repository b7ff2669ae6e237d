import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { exclusively } from "../../../cli/operations/locks";
import { markVariables, newFamily } from "../../../cli/operations/run-mark";
import { openStack, type Stack } from "../../../cli/operations/stack";
import { writePrivateFile, writeRecord } from "../../../lib/host/files";
import { identify, isAlive } from "../../../lib/host/process-identity";
import { notLinux, unless } from "../../support/skips";

let home: string;
let stack: Stack;

beforeEach(async () => {
  home = await mkdtemp(path.join(os.tmpdir(), "scalebed-locks-"));
  vi.stubEnv("SCALEBED_HOME", home);
  vi.stubEnv("PULUMI_BACKEND_URL", "");
  stack = await openStack("pr-1");
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(home, { recursive: true });
});

const nextCommand = () => exclusively(stack, "up", () => Promise.resolve());

describe("strays", unless(notLinux), () => {
  async function sleeper(variables: object, detached = false, argv0 = "sleep") {
    const env = { PATH: process.env.PATH, ...variables };
    const child = spawn("sleep", ["600"], { env, detached, argv0, stdio: "ignore" });
    onTestFinished(() => void child.kill());
    await once(child, "spawn");
    return identify(child.pid!)!;
  }

  it("of a dead run end before the next, unless they left its session or serve a container", async () => {
    const family = newFamily();
    const marked = Object.fromEntries([family.mark.split("=")]);
    const processes = [
      await sleeper(marked),
      await sleeper(marked, true),
      await sleeper(marked, false, "/usr/libexec/podman/rootlessport"),
      await sleeper({ SCALEBED_RUN_ID: "another" }),
    ];
    await writeRecord(path.join(home, "runs/pr-1.json"), { pid: 1, started: "long ago", family });

    await nextCommand();

    expect(processes.map(isAlive)).toEqual([false, true, true, true]);
  });

  it("of a live run stay when another is refused, and end when it fails", async () => {
    let plugin: any;
    const run = exclusively(stack, "up", async () => {
      plugin = await sleeper(markVariables());
      await expect(nextCommand()).rejects.toThrow('pr-1 is busy: "scalebed up"');
      expect(isAlive(plugin)).toBe(true);
      throw new Error("Pulumi died");
    });

    await expect(run).rejects.toThrow("Pulumi died");
    expect(isAlive(plugin)).toBe(false);
  });
});

describe("what a Pulumi left in the middle of a write", () => {
  const STACKS = "stacks/scalebed";
  const LOCKS = "locks/organization/scalebed/pr-1";
  const lockOf = (hostname: string) => JSON.stringify({ hostname, pid: process.pid });

  async function survivors(files: Record<string, string>): Promise<string[]> {
    const backend = path.join(home, "state/.pulumi");
    for (const [file, text] of Object.entries(files))
      await writePrivateFile(path.join(backend, file), text);
    await nextCommand();
    const found = await readdir(backend, { recursive: true });
    return Object.keys(files).filter((file) => found.includes(file));
  }

  it("goes, while state, other stacks' files and a lock that the engine can name stay", async () => {
    const kept = {
      [`${STACKS}/pr-1.json`]: "{}",
      [`${STACKS}/pr-1.json.bak.attrs`]: "{}",
      [`${STACKS}/pr-12.json.17a.tmp`]: "{",
      [`${LOCKS}/a.json`]: lockOf(os.hostname()),
    };
    const debris = {
      [`${STACKS}/pr-1.json.attrs`]: "",
      [`${STACKS}/pr-1.json.17a.tmp`]: "{",
      [`${LOCKS}/b.json.17a.tmp`]: "",
    };
    expect(await survivors({ ...kept, ...debris })).toEqual(Object.keys(kept));
  });

  it("includes a dead lock on a stack that does not exist", async () => {
    expect(await survivors({ [`${LOCKS}/a.json`]: lockOf(os.hostname()) })).toEqual([]);
  });

  it("stays while another machine may be writing", async () => {
    const files = { [`${LOCKS}/a.json`]: lockOf("runner-7"), [`${STACKS}/pr-1.json.17a.tmp`]: "{" };
    expect(await survivors(files)).toEqual(Object.keys(files));
  });
});
