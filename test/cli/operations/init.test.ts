import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import YAML from "yaml";
import { init } from "../../../cli/operations/init";
import { packageRoot } from "../../../lib/host/folders";
import { InputError } from "../../../lib/model/errors";
import { readStackFile } from "../../../program/read-file";

let scratch: string;
let root: string;
const at = (file: string) => path.join(root, file);
const read = (file: string) => readFileSync(at(file), "utf8");

async function write(files: Record<string, string>): Promise<void> {
  for (const [file, content] of Object.entries(files)) {
    await mkdir(path.dirname(at(file)), { recursive: true });
    await writeFile(at(file), content);
  }
}

function contents(): Record<string, string> {
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)));
  return Object.fromEntries(files.map((file) => [file, read(file)]));
}

beforeEach(async () => {
  scratch = await mkdtemp(path.join(os.tmpdir(), "scalebed-init-"));
  root = path.join(scratch, "My Operator");
  await write({
    ".git/HEAD": "",
    "package.json": '{ "devDependencies": { "scalebed": "file:scalebed-1.0.0.tgz" } }',
    "node_modules/scalebed/package.json": "{}",
    "node_modules/scalebed/stack.schema.json": "{}",
  });
});
afterEach(() => rm(scratch, { recursive: true }));

test.each([
  [".", "my-operator-clusters", "."],
  ["test/e2e", "my-operator-test-e2e-clusters", "./test/e2e"],
])("in %s it writes a valid project, and workflows at the top", async (folder, name, workIn) => {
  await mkdir(at(folder), { recursive: true });
  const { project, files, warnings } = await init(at(folder));
  expect({ project, warnings }).toEqual({ project: name, warnings: [] });
  expect(new Set(files.map(({ outcome }) => outcome))).toEqual(new Set(["created"]));
  expect(YAML.parse(read(`${folder}/Pulumi.yaml`)).name).toBe(name);
  const stackFile = `${folder}/stacks/Pulumi.local.yaml`;
  expect((await readStackFile(at(stackFile), { project })).warnings).toEqual([]);
  const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read(stackFile))!;
  expect(existsSync(at(`${folder}/stacks/${schema}`))).toBe(true);
  expect(read(".gitignore")).toBe("node_modules/\n.scalebed/\n");
  expect(read(".github/workflows/scalebed-cloud.yml")).toContain(`working-directory: ${workIn}\n`);
  expect(Object.values(contents()).join()).not.toMatch(/__[A-Z]+__/);
});

test("the project's settings are those of our own Pulumi.yaml", async () => {
  await init(root);
  const ours = YAML.parse(readFileSync(path.join(packageRoot(), "Pulumi.yaml"), "utf8"));
  const { runtime, stackConfigDir, config } = ours;
  expect(YAML.parse(read("Pulumi.yaml"))).toMatchObject({ runtime, stackConfigDir, config });
});

test("a second run changes nothing, keeps edits, and brings back what was deleted", async () => {
  await init(root, { name: "1e3" });
  await write({ "stacks/e2e.sh": "exec make test-e2e\n" });
  const before = contents();
  await rm(at(".github/workflows/scalebed-close.yml"));
  const { project, files } = await init(root);
  expect(project).toBe("1e3");
  expect(files.filter(({ outcome }) => outcome !== "unchanged")).toEqual([
    { file: "stacks/e2e.sh", outcome: "kept" },
    { file: ".github/workflows/scalebed-close.yml", outcome: "created" },
  ]);
  expect(contents()).toEqual(before);
});

test("it leaves every file that is there, and writes through no link", async () => {
  await write({ "go.mod": "module x\n", "stacks/Pulumi.local.yaml": "mine" });
  await symlink(path.join(scratch, "elsewhere"), at("stacks/e2e.sh"));
  const before = contents();
  await init(root, { workflows: false });
  expect(contents()).toMatchObject(before);
  expect(existsSync(path.join(scratch, "elsewhere"))).toBe(false);
  expect(existsSync(at(".github"))).toBe(false);
});

test.each([
  ["bin", "bin\nnode_modules/\n.scalebed/\n"],
  ["node_modules\r\n", "node_modules\r\n.scalebed/\r\n"],
  ["# .scalebed/\nnode_modules/\n", "# .scalebed/\nnode_modules/\n.scalebed/\n"],
  [".scalebed\nnode_modules/", ".scalebed\nnode_modules/"],
])(".gitignore %j only gains what it lacks", async (given, expected) => {
  await write({ ".gitignore": given });
  await init(root);
  expect(read(".gitignore")).toBe(expected);
});

const OURS = "name: first\nmain: stacks/program/index.js\n";

test.each<[RegExp, Record<string, string>, string?, string?]>([
  [/Pulumi.yaml is another Pulumi project.*folder of its own/, { "Pulumi.yaml": "name: infra" }],
  [/Pulumi.yaml is another/, { "Pulumi.yaml": "name: [" }],
  [/Pulumi.yml is another/, { "Pulumi.yml": OURS }],
  [/stacks is not a folder/, { stacks: "" }],
  [/workflows is not a folder/, { ".github/workflows": "" }],
  [/"a: b" is not a project name/, {}, "a: b"],
  [/already named first/, { "Pulumi.yaml": OURS }, "second"],
  [/cannot name the folder.*--no-workflows/, { "${{ x }}/a": "" }, undefined, "${{ x }}"],
  [/not installed in/, {}, undefined, ".."],
])("it refuses with %s, before any change", async (message, files, name, folder = ".") => {
  await write(files);
  const before = contents();
  const error = await init(at(folder), { name }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(contents()).toEqual(before);
});

test.each(["file:../scalebed-1.0.0.tgz", "git+file:///src/scalebed"])(
  "it warns that a runner cannot install from %s",
  async (scalebed) => {
    await write({ "package.json": JSON.stringify({ dependencies: { scalebed } }) });
    expect((await init(root)).warnings).toEqual([
      expect.stringContaining("a runner does not have"),
    ]);
  },
);
