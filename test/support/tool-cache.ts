import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, vi } from "vitest";

/** A stand-in for a binary, which prints this. */
export const printing = (says: string) => ({ text: `#!/bin/sh\necho '${says}'\n` });

/** Gives each test an empty tool cache, a PATH with nothing but `commands`, and a record of what is said. */
export function useEmptyCache(commands: Record<string, string> = {}) {
  const machine = {
    folder: "",
    said: "",
    onPath(name: string, script: { text: string }): string {
      const file = path.join(machine.folder, "bin", name);
      writeFileSync(file, script.text, { mode: 0o755 });
      return file;
    },
    cached: () => readdirSync(path.join(machine.folder, "cache", "tools")),
  };
  beforeEach(() => {
    machine.folder = mkdtempSync(path.join(os.tmpdir(), "scalebed-tools-"));
    machine.said = "";
    const bin = path.join(machine.folder, "bin");
    mkdirSync(bin);
    mkdirSync(path.join(machine.folder, "cache", "tools"), { recursive: true });
    for (const [name, file] of Object.entries(commands)) symlinkSync(file, path.join(bin, name));
    vi.stubEnv("PATH", bin);
    vi.stubEnv("SCALEBED_CACHE", path.join(machine.folder, "cache"));
    vi.stubEnv("PULUMI_HOME", path.join(machine.folder, "pulumi"));
    vi.spyOn(process.stderr, "write").mockImplementation((text) => Boolean((machine.said += text)));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    rmSync(machine.folder, { recursive: true });
  });
  return machine;
}
