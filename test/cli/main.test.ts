// The commands as far as they go without Pulumi. The one on record here fails when it is started.
import { existsSync } from "node:fs";
import { chmod, readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { writeHandOver } from "../../components/suites/host/hand-over";
import { identify } from "../../lib/host/process-identity";
import { Project } from "../support/project";

let project: Project;
const kubeconfig = (token: string) => `users:\n- user:\n    token: ${token}\n`;

beforeAll(async () => {
  project = await Project.create();
  await project.writeStack("dev", { cluster: { platform: "local" } });
  await project.writeStack("shared", { cluster: { platform: "existing", kubeconfig: "none" } });
  await project.writeStack("bad", { cluster: { platform: "local", pols: {} } });
  await project.writeStack("dev-pr-7", { cluster: { platform: "local" } });
  const program = await project.write("tools/pulumi", "#!/bin/sh\necho started >&2; exit 9\n");
  await chmod(program, 0o755);
  const kubectl = await project.write("other-tools/kubectl", "");
  await project.write(".scalebed/programs.json", JSON.stringify({ pulumi: program, kubectl }));
  vi.stubEnv("SCALEBED_HOME", project.home);
  const tenants = { e2e: { kubeconfig: kubeconfig("tenant-token"), namespaces: { app: "e2e" } } };
  await writeHandOver({
    stack: "suite",
    outputs: { kubeconfig: kubeconfig("admin-token"), tenants } as any,
    suite: {
      env: {
        NOTE: "it's\nEOF\nX=$(id)",
        HF_TOKEN: "100%\nsecret",
        NAMESPACE: "{{tenants.e2e.namespaces.app}}",
      },
      secret: true,
    },
  });
  await writeHandOver({
    stack: "plain",
    outputs: { kubeconfig: kubeconfig("t"), tenants: {} } as any,
  });
  vi.unstubAllEnvs();
  vi.stubEnv("PATH", `${path.dirname(program)}:${process.env.PATH}`);
});

afterAll(() => project.remove());

describe.concurrent("bad usage ends with status 2 and changes nothing", () => {
  test.for([
    ["upp dev", /Did you mean up\?/],
    ["up dve", /no stack file stacks\/Pulumi.dve.yaml. Did you mean dev\?/],
    ["up bad", /Pulumi.bad.yaml:\d+.*pols/],
    ["down ../dev", /not a stack name/],
    ["up dev --pr 1x", /pull request's number/],
    ["up dev --ttl 0s", /above zero/],
    ["up dev --from stacks/Pulumi.shared.yaml", /Pulumi.dev.yaml is a file of yours/],
    ["up dev --pr 7", /Pulumi.dev-pr-7.yaml is a file of yours/],
    ["up shared --pr 1", /would outlive this CI runner.*PULUMI_BACKEND_URL/],
    ["env suite --tenant constructor", /no tenant "constructor". It has: e2e/],
    ["sweep shared --helm-orphans", /needs a --selector/],
  ] as const)("%s", async ([line, message], { expect }) => {
    const { stdout, stderr } = await project.scalebed(line.split(" "), {
      status: 2,
      env: { CI: "true" },
    });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(stdout).toBe("");
    expect(existsSync(path.join(project.home, "stacks", "dev"))).toBe(false);
  });
});

test("validate prints a stack file, with its defaults, that is valid itself", async () => {
  const { stdout } = await project.scalebed([
    "validate",
    "dev",
    "--set",
    "cluster.pools.cpu.max=2",
  ]);
  const again = await project.scalebed([
    "validate",
    await project.write("filled.yaml", stdout),
    "--json",
  ]);
  expect(JSON.parse(again.stdout).config["scalebed:cluster"]).toMatchObject({
    kubernetesVersion: "1.34",
    pools: { cpu: { min: 0, max: 2 } },
  });
});

test.each(["--help", "validate dev", "env suite"])("%s loads nothing heavy", async (line) => {
  const hook = 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")))';
  const NODE_OPTIONS = `--require ${await project.write("modules.cjs", hook)}`;
  const { stderr } = await project.scalebed(line.split(" "), { env: { NODE_OPTIONS } });
  expect(stderr).toContain("dist/cli/command.js");
  expect(stderr).not.toMatch(/node_modules\/(@pulumi|@kubernetes|execa)/);
});

test("one stack's exports do not outlast the next one's, nor hide the user's own for good", async () => {
  const script = `
    s=node_modules/scalebed/bin/scalebed
    eval "$($s env suite --tenant e2e)"; printf '%s\\0' "$NOTE" "$NAMESPACE" "$(cat "$KUBECONFIG")"
    eval "$($s env plain)"; printf '%s\\0' "\${NOTE-unset}" "$PULUMI_STACK"
    export PULUMI_BACKEND_URL=file:///team
    eval "$($s env)"; printf '%s\\0' "$KUBECONFIG" "\${PULUMI_CONFIG_PASSPHRASE-unset}" "$PULUMI_BACKEND_URL"`;
  const { stdout } = await project.run("sh", ["-ec", script], { env: { KUBECONFIG: "/mine" } });
  expect(stdout.split("\0")).toEqual([
    ...["it's\nEOF\nX=$(id)", "e2e", kubeconfig("tenant-token").trim()],
    ...["unset", "plain"],
    ...["/mine", "unset", "file:///team", ""],
  ]);
});

test("env --github writes the variables for later steps, and prints only masks", async () => {
  const env = {
    GITHUB_ENV: await project.write("gh/env", ""),
    GITHUB_PATH: await project.write("gh/path", ""),
  };
  const { stdout } = await project.scalebed(["env", "suite", "--github"], { env });
  expect(stdout.split("\n")).toEqual(
    ["it's", "EOF", "X=$(id)", "100%25", "secret", "e2e", "admin-token"].map(
      (each) => `::add-mask::${each}`,
    ),
  );
  const blocks = (await readFile(env.GITHUB_ENV, "utf8")).matchAll(/^(\w+)<<(.+)\n([^]*?)\n\2$/gm);
  const written = Object.fromEntries([...blocks].map(([, name, , value]) => [name, value]));
  expect(written).toMatchObject({ PULUMI_STACK: "suite", NOTE: "it's\nEOF\nX=$(id)" });
  expect(written).not.toHaveProperty("PATH");
  expect(await readFile(env.GITHUB_PATH, "utf8")).toContain(path.join(project.root, "other-tools"));
});

test("a command on a stack is refused while another lives, and goes ahead once that is dead", async () => {
  const run = (identity: object) =>
    project.write(".scalebed/runs/busy.json", JSON.stringify({ ...identity, action: "up" }));
  await run(identify(process.pid)!);
  const { stderr } = await project.scalebed(["down", "busy"], { status: 1 });
  expect(stderr).toContain(`"scalebed up" (pid ${process.pid})`);
  await run({ pid: process.pid, started: "before the reboot" });
  const { stdout } = await project.scalebed(["down", "busy", "--json"]);
  expect(JSON.parse(stdout)).toEqual({ stack: "busy", removed: false });
});

test("down leaves alone the stack of that name on another backend", async () => {
  const record = await project.write(
    ".scalebed/stacks/team/stack.json",
    '{"backend":"azblob://state"}',
  );
  const { stderr } = await project.scalebed(["down", "team"], { status: 2 });
  expect(stderr).toContain("on another backend (azblob://state)");
  expect(existsSync(record)).toBe(true);
});

test("a home of a later format is refused", async () => {
  const SCALEBED_HOME = path.dirname(await project.write("later/home.json", '{"format":2}'));
  const { stderr } = await project.scalebed(["list"], { status: 1, env: { SCALEBED_HOME } });
  expect(stderr).toContain("written by a newer Scalebed");
});
