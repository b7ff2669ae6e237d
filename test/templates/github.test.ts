// What must hold of the workflows. e2e/install.test.ts runs their scripts.
import { readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import YAML from "yaml";
import { init } from "../../cli/operations/init";
import { packageRoot } from "../../lib/host/folders";
import { ensureProgram } from "../../lib/host/tools";
import { runWorkflow } from "../rig/github";
import { fill } from "../rig/github/expressions";
import { action, jobs, scriptsOfTemplates, steps, workflows } from "../support/workflows";

let root: string;

beforeAll(async () => {
  root = await mkdtemp(path.join(os.tmpdir(), "scalebed-workflows-"));
  for (const folder of [".git", "node_modules", "e2e"]) await mkdir(path.join(root, folder));
  await symlink(packageRoot(), path.join(root, "node_modules", "scalebed"));
  await init(path.join(root, "e2e"));
});
afterAll(() => rm(root, { recursive: true }));

async function actionlint(cwd: string, ...files: string[]): Promise<string> {
  const program = await ensureProgram("actionlint");
  const { all, exitCode } = await execa(program, files, { cwd, all: true, reject: false });
  return exitCode === 0 ? "" : `${exitCode}: ${all}`;
}

describe("actionlint", () => {
  test("accepts our own CI, and the workflows that init writes", async () => {
    expect(await actionlint(packageRoot())).toBe("");
    expect(await actionlint(root)).toBe("");
  });

  test("accepts the action's steps, which it reads only inside a workflow", async () => {
    const lint = async (steps: object[]) => {
      const inputs = Object.keys(action.inputs).map((name) => [name, { type: "string" }]);
      const on = { workflow_call: { inputs: Object.fromEntries(inputs) } };
      const file = path.join(root, "wrapped.yml");
      await writeFile(
        file,
        YAML.stringify({ on, jobs: { a: { "runs-on": "ubuntu-24.04", steps } } }),
      );
      return actionlint(root, file);
    };
    expect(await lint(action.runs.steps)).toBe("");
    expect(await lint([{ run: "echo ${{ inputs.stak }}" }])).toContain('"stak" is not defined');
  });
});

const text = (value: unknown) => JSON.stringify(value);
const checkouts = (job: any) =>
  job.steps.filter(({ uses }: any) => /^actions\/checkout/.test(uses));
const permissionsOf = ({ job, workflow }: any) => job.permissions ?? workflow.permissions;
const OPT_IN = "vars.SCALEBED_PR_CHARTS != ''";
const isAlwaysOfPullRequest = (step: any) => step.with.ref && step.if !== OPT_IN;
const runsPullRequest = ({ job, workflow }: any) =>
  "pull_request" in workflow.on || checkouts(job).some(isAlwaysOfPullRequest);
const untrusted = jobs.filter(runsPullRequest);
const privileged = jobs.filter(({ job }) => job.environment === "scalebed-cloud");

describe("a pull request's code", () => {
  test("runs in two jobs", () => {
    expect(untrusted.map(({ name }) => name)).toEqual(["cloud/test", "pr/test"]);
  });

  test.each(untrusted)("gets no secret, environment or right to write in $name", (each) => {
    expect(text([each.job, each.workflow.env, action])).not.toMatch(/\bsecrets\b/);
    expect(each.job.environment).toBeUndefined();
    expect(new Set(Object.values(permissionsOf(each)))).toEqual(new Set(["read"]));
  });

  test("is checked out by the approved hash, when nothing but the suite is left to run", () => {
    const [checkout, suite] = workflows.cloud.jobs.test.steps.slice(-2);
    expect(checkout.with.ref).toBe("${{ github.event.pull_request.head.sha }}");
    expect(suite.run).toBe("sh stacks/e2e.sh");
    expect(workflows.cloud.jobs.test.outputs).toBeUndefined();
  });

  test("never finds git's credentials", () => {
    for (const step of jobs.flatMap(({ job }) => checkouts(job)))
      expect(step.with["persist-credentials"]).toBe(false);
  });
});

describe("credentials", () => {
  test("are only in jobs of the environment scalebed-cloud", () => {
    const holders = jobs.filter(
      (each) => /\bsecrets\b/.test(text(each.job)) || permissionsOf(each)["id-token"],
    );
    expect(holders.map(({ name }) => name)).toEqual(privileged.map(({ name }) => name));
    expect(holders).toHaveLength(6);
  });

  test.each(privileged)("meet only the default branch's code, and no cache, in $name", (each) => {
    expect(runsPullRequest(each)).toBe(false);
    const byDefault = checkouts(each.job).filter((step: any) => step.if !== OPT_IN);
    expect(byDefault.map((step: any) => Object.keys(step.with))).toEqual([["persist-credentials"]]);
    expect(text(each.job)).not.toMatch(/cache/);
  });

  test("are not used by an action that caches by itself", () => {
    expect(action.inputs.cache.default).toBe("false");
    for (const step of action.runs.steps) {
      if (/^actions\/cache/.test(step.uses))
        expect(step.if).toMatch(/^(\$\{\{ !cancelled\(\) && )?inputs.cache == 'true'( &&|$)/);
      if (/^actions\/setup-node/.test(step.uses))
        expect(step.with).toEqual({ "node-version": 24, "package-manager-cache": false });
    }
  });

  test("reach Azure by OIDC, with no client secret", () => {
    for (const { job } of privileged) {
      expect(job.env).toEqual(workflows.cloud.jobs.up.env);
      expect(job.env.ARM_USE_OIDC).toBe(true);
      expect(job.permissions["id-token"]).toBe("write");
    }
    expect(text([workflows, action])).not.toMatch(/client.secret|"creds"/i);
  });

  test.each([[[]], [["scalebed-cloud"]]])(
    "are not reached when a reviewer approved only %j",
    async (approved) => {
      const runner = { workspace: root, folder: root, env: { PATH: process.env.PATH } };
      const vars = { SCALEBED_CLOUD_STACK: "shared" };
      const { results, jobs } = await runWorkflow("scalebed-cloud.yml", runner, { vars, approved });
      expect(Object.keys(jobs)).toEqual(["approve"]);
      expect(results.approve).toBe("failure");
      expect(jobs.approve.log).toMatch(/^::error::Nobody approved/m);
      expect(workflows.cloud.jobs.approve.environment).toBe("scalebed-approval");
    },
  );

  test.each(["cloud", "close", "nightly"])(
    "are not asked for by %s until it is set up",
    async (name) => {
      const runner = { workspace: root, folder: root, env: {} };
      expect((await runWorkflow(`scalebed-${name}.yml`, runner)).jobs).toEqual({});
    },
  );
});

test("no expression is in a script, and of an event only a number, a hash and labels are read", () => {
  expect(scriptsOfTemplates().filter((script) => script.includes("${{"))).toEqual([]);
  expect([...new Set(text([workflows, action]).match(/(?<=[ (])github\.[\w.*]+/g))].sort()).toEqual(
    [
      "github.event.pull_request.head.sha",
      "github.event.pull_request.labels.*.name",
      "github.event.pull_request.number",
      "github.ref",
      "github.run_attempt",
      "github.token",
    ],
  );
});

test("each stack has one concurrency group, which cancels no run that has begun", () => {
  const groups = jobs.map(({ name, job, workflow }) => {
    const { group, "cancel-in-progress": cancels } = workflow.concurrency ?? job.concurrency;
    expect(cancels).toBe(false);
    const github = { ref: "refs/pull/12/merge", event: { pull_request: { number: 12 } } };
    const contexts = { github, vars: { SCALEBED_CLOUD_STACK: "aks" }, matrix: { stack: "aks" } };
    return [name, fill(group, contexts)];
  });
  expect(Object.fromEntries(groups)).toMatchObject({
    "cloud/up": "scalebed-aks-pr-12",
    "cloud/down": "scalebed-aks-pr-12",
    "close/down": "scalebed-aks-pr-12",
    "nightly/check": "scalebed-aks",
    "pr/test": "scalebed-on-runner-refs/pull/12/merge",
  });
});

test("others' actions are pinned to commits", () => {
  const others = steps.flatMap(({ uses }) => (uses && !uses.startsWith("./") ? uses : []));
  expect(others.length).toBeGreaterThan(0);
  for (const uses of others) expect(uses).toMatch(/^(actions|azure)\/[\w/-]+@[0-9a-f]{40}$/);
});

test("nothing that we publish would fetch a package named scalebed from a registry", () => {
  const files = ["docs", "templates", "examples", ".github", "cli"].flatMap((folder) =>
    readdirSync(path.join(packageRoot(), folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name)),
  );
  const fetches =
    /\bnpm (i|install|add|exec)( -\S+)* scalebed(?![\w-])|\bnpx (?!--no-install)(-\S+ )*scalebed/;
  const offenders = [...files, path.join(packageRoot(), "README.md")].filter((file) =>
    fetches.test(readFileSync(file, "utf8")),
  );
  expect(offenders).toEqual([]);
});
