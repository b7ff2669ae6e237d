// Runs one job's `run:` scripts as a runner does, with stand-ins for the actions that it uses.
import { existsSync, statSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import YAML from "yaml";
import { fill, fillAll, holds, type Contexts } from "./expressions";

export interface Runner {
  /** A git work tree with the default branch checked out. */
  workspace: string;
  /** Where the run keeps its artifacts and its jobs' temporary folders. */
  folder: string;
  env: Record<string, string | undefined>;
  /** The keys in GitHub's cache, oldest first. The files are not kept. */
  cacheKeys?: string[];
  /** Says whether to run a script. */
  onScript?: (script: string) => boolean;
}

export class Job {
  /** What the scripts printed, with nothing masked. */
  log = "";
  summary = "";
  failed = false;
  readonly masks: string[] = [];
  private readonly exported: Record<string, string> = {};
  private readonly folders = [path.join(import.meta.dirname, "bin")];

  constructor(
    private readonly runner: Runner,
    private readonly temp: string,
  ) {}

  async runSteps(steps: any[], outer: Contexts): Promise<void> {
    const results = {};
    for (const step of steps) {
      const env = { ...outer.env, ...this.exported };
      const runner = { temp: this.temp, os: "Linux", arch: "X64" };
      const contexts = { ...outer, env, runner, steps: results };
      if (!holds(step.if, contexts, this.failed)) continue;
      const outputs = await (step.uses
        ? this.use(step.uses, fillAll(step.with, contexts), contexts)
        : this.script(step, contexts));
      Object.assign(results, { [step.id]: { outputs } });
    }
  }

  private async use(
    action: string,
    given: Record<string, string>,
    contexts: Contexts,
  ): Promise<object | void> {
    const { workspace, folder, cacheKeys = [] } = this.runner;
    if (action.startsWith("./")) {
      const file = path.join(workspace, action, "action.yml");
      const { inputs, runs } = YAML.parse(await readFile(file, "utf8"));
      const defaults = Object.entries<any>(inputs).map(([name, input]) => [name, input.default]);
      const { github, env } = contexts;
      const all = { ...fillAll(Object.fromEntries(defaults), contexts), ...given };
      await this.runSteps(runs.steps, { github, env, inputs: all });
    } else if (action.startsWith("actions/checkout@")) {
      if (!given.ref) return;
      const target = path.join(workspace, given.path);
      await execa("git", ["clone", "--shared", "--no-checkout", workspace, target]);
      await execa("git", ["checkout", "--detach", given.ref], { cwd: target });
    } else if (action.startsWith("actions/upload-artifact@")) {
      if (!existsSync(given.path)) return;
      const draft = await mkdtemp(path.join(folder, "upload-"));
      const name = statSync(given.path).isFile() ? path.basename(given.path) : "";
      await cp(given.path, path.join(draft, name), { recursive: true });
      await mkdir(path.join(folder, "artifacts"), { recursive: true });
      await rename(draft, path.join(folder, "artifacts", given.name));
    } else if (action.startsWith("actions/cache/restore@")) {
      return {
        "cache-matched-key": cacheKeys.findLast((key) => key.startsWith(given["restore-keys"])),
      };
    } else if (action.startsWith("actions/cache/save@")) {
      if (cacheKeys.includes(given.key)) throw new Error(`The cache ${given.key} exists already`);
      cacheKeys.push(given.key);
    } else if (!action.startsWith("actions/setup-node@"))
      throw new Error(`${action} cannot run here`);
  }

  private async script(step: any, contexts: Contexts): Promise<Record<string, string>> {
    if (this.runner.onScript?.(step.run) === false) return {};
    const folder = await mkdtemp(path.join(this.temp, "step-"));
    const names = ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"];
    const files = Object.fromEntries(names.map((name) => [name, path.join(folder, name)]));
    for (const file of Object.values(files)) await writeFile(file, "");
    const { github } = contexts;
    const flags = step.shell === "bash" ? ["-eo", "pipefail"] : ["-e"];
    const { all, failed } = await execa("bash", [...flags, "-c", fill(step.run, contexts)], {
      cwd: path.resolve(this.runner.workspace, fill(step["working-directory"] ?? ".", contexts)),
      env: {
        ...this.runner.env,
        ...contexts.env,
        ...fillAll(step.env, contexts),
        ...files,
        PATH: [...this.folders, this.runner.env.PATH].join(path.delimiter),
        CI: "true",
        GITHUB_ACTIONS: "true",
        GITHUB_REPOSITORY: github.repository,
        GITHUB_RUN_ID: github.run_id,
        GITHUB_RUN_ATTEMPT: github.run_attempt,
        RUNNER_OS: "Linux",
        RUNNER_ARCH: "X64",
        RUNNER_TEMP: this.temp,
        RIG_RUN: this.runner.folder,
      },
      extendEnv: false,
      stdin: "ignore",
      all: true,
      reject: false,
      timeout: 240_000,
    });
    this.failed ||= failed;
    this.log += `$ ${step.run.trim()}\n${all}\n`.replace(/^::add-mask::(.*)\n/gm, (_, secret) => {
      this.masks.push(secret);
      return "";
    });
    const read = (name: string) => readFile(files[name], "utf8");
    Object.assign(this.exported, assignments(await read("GITHUB_ENV")));
    this.folders.unshift(...(await read("GITHUB_PATH")).split("\n").filter(Boolean).reverse());
    this.summary += await read("GITHUB_STEP_SUMMARY");
    return assignments(await read("GITHUB_OUTPUT"));
  }
}

function assignments(text: string): Record<string, string> {
  const found = text.matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm);
  return Object.fromEntries([...found].map(([, name, line, , block]) => [name, line ?? block]));
}
