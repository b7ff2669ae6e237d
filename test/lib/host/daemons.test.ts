import { stablePorts } from "../../../lib/host/ports";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { Daemons } from "../../../lib/host/daemons";
import { listIfPresent, writePrivateFile } from "../../../lib/host/files";
import { compiledScript } from "../../../lib/host/folders";
import { releasePorts, reservePorts } from "../../../lib/host/ports";

let folder: string;
let daemons: Daemons;

beforeEach(() => {
  folder = mkdtempSync(path.join(os.tmpdir(), "scalebed-daemons-"));
  daemons = new Daemons(folder);
  vi.stubEnv("SCALEBED_CACHE", path.join(folder, "cache"));
});
afterEach(async () => {
  await daemons.stopAll();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

const sleeper = { name: "sleeper", program: "sleep", args: ["600"] };
const exited = (name: string) =>
  expect.poll(() => daemons.isRunning(name), { timeout: 20_000 }).toBe(false);

describe("daemons", () => {
  it("get their arguments as text, and none of the user's variables", async () => {
    vi.stubEnv("CLOUD_TOKEN", "hunter2");
    const script = 'printf "%s|%s|%s" "$0" "$OWN" "$CLOUD_TOKEN"';
    await daemons.start({
      name: "echo",
      program: "sh",
      args: ["-c", script, "$(id) `id`"],
      env: { OWN: "x" },
    });
    await exited("echo");
    expect(readFileSync(daemons.logFile("echo"), "utf8")).toBe("$(id) `id`|x|");
  });

  it("do not keep open a pipe that the user's shell passed to us", async () => {
    const start = `const { Daemons } = require(process.argv[1]);
      new Daemons(process.argv[2]).start(${JSON.stringify(sleeper)});`;
    const args = [process.execPath, "-e", start, compiledScript("lib/host/daemons"), folder];
    // cat ends only once nobody holds the pipe, which is also descriptor 63.
    await execa("bash", ["-c", '"$@" 63>&1 | timeout 15 cat', "bash", ...args]);
    expect(await daemons.isRunning("sleeper")).toBe(true);
  });

  it("are not confused with another process that got the same id", async () => {
    await daemons.start(sleeper);
    const record = JSON.parse(readFileSync(daemons.recordFile("sleeper"), "utf8"));
    writeFileSync(
      daemons.recordFile("earlier"),
      JSON.stringify({ ...record, started: "another boot" }),
    );
    expect(await daemons.dead(["sleeper", "earlier"])).toEqual(["earlier"]);
    await daemons.stop("earlier");
    expect(await daemons.isRunning("sleeper")).toBe(true);
  });

  it("say that a port was taken when that is why one exited", async () => {
    const taken = net.createServer();
    await new Promise<void>((resolve) => taken.listen(0, "127.0.0.1", resolve));
    const listen = `require("net").createServer().on("error", (e) => console.log(e.message))
      .listen(${(taken.address() as net.AddressInfo).port}, "127.0.0.1")`;
    await daemons.start({ name: "server", program: process.execPath, args: ["-e", listen] });
    await exited("server");
    taken.close();
    await expect(daemons.assertRunning(["server"])).rejects.toThrow(
      /server exited. Another program took its port/,
    );
  });

  it("say what to do when their folder cannot hold a socket", async () => {
    const complaint = "listen unix etcd-peers:0: bind: operation not supported";
    await daemons.start({ name: "etcd", program: "echo", args: [complaint] });
    await exited("etcd");
    await expect(daemons.assertRunning(["etcd"])).rejects.toThrow("Set SCALEBED_HOME");
  });
});

describe("ports", () => {
  it("stay the same from start to start, unless another program has taken one", async () => {
    const holder = path.join(folder, "process");
    const first = await stablePorts(holder, ["a", "b"]);
    const taken = net.createServer();
    await new Promise<void>((resolve) => taken.listen(first.a, "127.0.0.1", resolve));
    const second = await stablePorts(holder, ["a", "b"]);
    await new Promise((resolve) => taken.close(resolve));
    await releasePorts(holder);
    expect([second.a === first.a, second.b === first.b]).toEqual([false, true]);
  });

  it("are distinct when reserved at once, and all given back", async () => {
    const holders = ["a", "b", "c"].map((name) => path.join(folder, "cluster", name));
    for (const holder of holders) await writePrivateFile(path.join(holder, "file"), "");
    const reserved = await Promise.all(
      holders.map((holder) => reservePorts(holder, ["x", "y", "z"])),
    );
    expect(new Set(reserved.flatMap(Object.values)).size).toBe(9);
    await releasePorts(path.join(folder, "clust"));
    expect(await listIfPresent(path.join(folder, "cache", "ports"))).toHaveLength(9);
    await releasePorts(path.join(folder, "cluster"));
    expect(await listIfPresent(path.join(folder, "cache", "ports"))).toEqual([]);
  });
});
