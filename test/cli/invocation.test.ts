import { chmod, mkdir, symlink } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { commandToType, pathOfShell } from "../../cli/invocation";
import { packageRoot } from "../../lib/host/folders";
import { launcher, Project } from "../support/project";

let project: Project;

beforeAll(async () => {
  project = await Project.create();
  await mkdir(path.join(project.root, "node_modules", ".bin"));
  await symlink(launcher, path.join(project.root, "node_modules", ".bin", "scalebed"));
  await mkdir(path.join(project.root, "global"));
  await symlink(launcher, path.join(project.root, "global", "scalebed"));
  const kubectl = await project.write("own/kubectl", "");
  const pulumi = await project.write("on-path/pulumi", "");
  await chmod(pulumi, 0o755);
  await project.write(".scalebed/programs.json", JSON.stringify({ pulumi, kubectl }));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});
afterAll(() => project.remove());

test("env through npx adds only Scalebed's folders to the shell's PATH", async () => {
  // The user's own entry of this shape must stay.
  const own = ["/mine/node_modules/.bin", path.dirname(process.execPath), "/usr/bin", "/bin"];
  own.push(path.join(project.root, "on-path"));
  const { stdout } = await project.run("npx", ["--no-install", "scalebed", "env", "--json"], {
    env: { PATH: own.join(":") },
  });
  const folders = JSON.parse(stdout).PATH.split(":");
  expect(folders.toSorted()).toEqual([path.join(project.root, "own"), ...own].toSorted());
});

test("the folders of a surrounding npm script stay", () => {
  const script = "/app/node_modules/.bin:/npm/node-gyp-bin:/usr/bin";
  expect(pathOfShell({ PATH: script, npm_command: "run" })).toBe(script);
  const PATH = `/app/node_modules/.bin:/npm/node-gyp-bin:${script}`;
  expect(pathOfShell({ PATH, npm_command: "exec" })).toBe(script);
});

test("a hint names the command as the user's shell can find it", () => {
  const typedIn = (cwd: string, PATH: string) => {
    vi.spyOn(process, "cwd").mockReturnValue(cwd);
    vi.stubEnv("PATH", PATH);
    return commandToType();
  };
  const inProject = (...parts: string[]) => path.join(project.root, ...parts);
  expect(typedIn(inProject("stacks"), inProject("node_modules", ".bin"))).toBe(
    "npx --no-install scalebed",
  );
  expect(typedIn(project.root, inProject("global"))).toBe("scalebed");
  expect(typedIn(packageRoot(), "/bin")).toBe("bin/scalebed");
  expect(typedIn(path.dirname(launcher), "/bin")).toBe("./scalebed");
});
