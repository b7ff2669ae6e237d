import { mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../lib/host/folders";

const ours = (file: string) => JSON.stringify(path.join(import.meta.dirname, file));

test("a run lists its skips with their reasons, and fails on one that is not expected", async () => {
  const cwd = await mkdtemp(path.join(os.tmpdir(), "scalebed-skips-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  await symlink(path.join(packageRoot(), "node_modules"), path.join(cwd, "node_modules"));
  await writeFile(
    path.join(cwd, "vitest.config.mts"),
    `const options = { expected: [new RegExp(process.env.EXPECTED)] };
     export default { test: { reporters: [[${ours("skip-reporter.ts")}, options]] } };`,
  );
  await writeFile(
    path.join(cwd, "a.test.mts"),
    `import { describe, test } from "vitest";
     import { unless } from ${ours("skips")};
     test("runs", () => {});
     test("one", ({ skip }) => skip("no GPU"));
     describe("all", unless("no cloud"), () => describe("deep", () => test.each([1, 2])("%i", () => {})));
     test.skip("silent", () => {});`,
  );
  const run = (EXPECTED: string) =>
    execa(path.join(cwd, "node_modules/.bin/vitest"), ["run"], {
      cwd,
      env: { EXPECTED },
      reject: false,
    });
  const [lenient, strict] = await Promise.all([run("^no "), run("GPU|cloud")]);

  expect(lenient.stdout).toContain("no GPU\n    1 in a.test.mts\n  no cloud\n    2 in a.test.mts");
  expect(strict.stdout.match(/UNEXPECTED.*/g)).toEqual(["UNEXPECTED: no reason given"]);
  expect([lenient.exitCode, strict.exitCode]).toEqual([0, 1]);
});
