import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { ensureProgram, ensurePrograms } from "../../../../lib/host/tools";
import { toolFor } from "../../../../lib/host/tools/catalogue";
import { locateProgram } from "../../../../lib/host/tools/locate";
import { goModuleFolder, installOnce, isInstalled } from "../../../../lib/host/tools/store";
import { KEDA_MODULE_VERSION } from "../../../../lib/model/keda/versions";

let folder: string;

function onPath(name: string, says: string): string {
  const file = path.join(folder, "bin", name);
  writeFileSync(file, `#!/bin/sh\necho '${says}'\n`, { mode: 0o755 });
  return file;
}

beforeEach(() => {
  folder = mkdtempSync(path.join(os.tmpdir(), "scalebed-tools-"));
  mkdirSync(path.join(folder, "bin"));
  symlinkSync("/bin/sh", path.join(folder, "bin", "sh"));
  vi.stubEnv("PATH", path.join(folder, "bin"));
  vi.stubEnv("SCALEBED_CACHE", path.join(folder, "cache"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

describe("a program on PATH", () => {
  it("is used as it is when it suits, and nothing is installed", async () => {
    const theirs = onPath("pulumi", "v3.250.0");
    await ensurePrograms(["pulumi"]);
    expect(await ensureProgram("pulumi")).toBe(theirs);
    expect(existsSync(path.join(folder, "cache"))).toBe(false);
  });

  it("is passed over when it is too old, or another Kubernetes minor", async () => {
    onPath("pulumi", "v3.50.0");
    const server = onPath("kube-apiserver", "Kubernetes v1.33.9");
    expect(await locateProgram("pulumi")).toBeUndefined();
    expect(
      await locateProgram({ program: "kube-apiserver", kubernetesVersion: "1.34" }),
    ).toBeUndefined();
    expect(await locateProgram({ program: "kube-apiserver", kubernetesVersion: "1.33" })).toBe(
      server,
    );
  });
});

describe("a missing program", () => {
  it("is named, with what to install, before anything is compiled", async () => {
    onPath("go", "go version go1.26.8 linux/amd64");
    await expect(ensurePrograms(["kwok", "etcd"])).rejects.toThrow(
      /needs etcd 3\.4\.16.*install micromamba/,
    );
    expect(isInstalled(toolFor("kwok").source)).toBe(false);
  });

  it("is installed once by runs that start together, and anew after an interrupted one", async () => {
    const { source } = toolFor("etcd");
    const fill = vi.fn(async (target: string) => {
      expect(existsSync(target)).toBe(false);
      mkdirSync(target, { recursive: true });
      if (fill.mock.calls.length === 1) throw new Error("interrupted");
    });
    await expect(installOnce(source, fill)).rejects.toThrow("interrupted");
    expect(await locateProgram("etcd")).toBeUndefined();
    await Promise.all([1, 2, 3].map(() => installOnce(source, fill)));
    expect(fill).toHaveBeenCalledTimes(2);
    expect(await locateProgram("etcd")).toMatch(/etcd-3\.4\.16\/bin\/etcd$/);
  });
});

it("builds the KEDA version that it reports", () => {
  const goMod = readFileSync(path.join(goModuleFolder("keda"), "go.mod"), "utf8");
  expect(goMod).toContain(`github.com/kedacore/keda/v2 v${KEDA_MODULE_VERSION}\n`);
});
