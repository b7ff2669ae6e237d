import { execa } from "execa";
import os from "node:os";
import { expect, test } from "vitest";
import { compiledScript, packageRoot } from "../../lib/host/folders";

const node = (script: string, cwd: string) =>
  execa(process.execPath, ["--require", compiledScript("cli/preload"), "-e", script], { cwd });

test("the SDK loads the compiler only when it serialises a closure, which still works", async () => {
  const script = `
    const { runtime } = require("@pulumi/pulumi");
    const isLoaded = () => require.resolve("typescript") in require.cache;
    const before = isLoaded();
    const answer = 42;
    runtime.serializeFunction(() => answer).then(({ text }) =>
      console.log(JSON.stringify([before, isLoaded(), text.includes("42")])));`;
  expect((await node(script, packageRoot())).stdout).toBe("[false,true,true]");
});

test("a program with no SDK runs as it would", async () => {
  expect((await node("console.log('ran')", os.tmpdir())).stdout).toBe("ran");
});
