import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import YAML from "yaml";
import { listIfPresent } from "../../lib/host/files";
import { packageRoot } from "../../lib/host/folders";
import { removeKindLeftovers } from "../../components/platforms/kind/host/remove";
import { removeControlPlane } from "../../components/platforms/local/host/control-plane";

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
  /** Both streams, in order. */
  all: string;
}

export interface CallOptions {
  env?: Record<string, string | undefined>;
  input?: string;
  /** The status that the command must end with. Default 0. */
  status?: number | "any";
}

export const launcher = path.join(packageRoot(), "bin", "scalebed");

/** A scratch Pulumi project that uses this checkout as its `scalebed` package, with its own home. */
export class Project {
  readonly home: string;

  private constructor(
    readonly root: string,
    private readonly ownEnv: Record<string, string | undefined>,
  ) {
    this.home = path.join(root, ".scalebed");
  }

  static async create(env: Record<string, string | undefined> = {}): Promise<Project> {
    const root = await mkdtemp(path.join(os.tmpdir(), "scalebed-project-"));
    const modules = path.join(root, "node_modules");
    await mkdir(modules);
    await mkdir(path.join(root, "stacks"));
    await symlink(packageRoot(), path.join(modules, "scalebed"));
    await symlink(
      path.join(packageRoot(), "node_modules", "@pulumi"),
      path.join(modules, "@pulumi"),
    );
    const settings = YAML.parse(await readFile(path.join(packageRoot(), "Pulumi.yaml"), "utf8"));
    const project = new Project(root, env);
    await project.write("Pulumi.yaml", YAML.stringify({ ...settings, main: "program/index.js" }));
    await project.write("program/index.js", 'module.exports = require("scalebed/program");\n');
    await project.write("package.json", '{ "private": true }\n');
    return project;
  }

  /** What commands run with: nothing of the developer's own stacks, backend or cluster. */
  get env(): Record<string, string | undefined> {
    const inherited = Object.entries(process.env).filter(
      ([name]) =>
        !/^(CI|KUBECONFIG|SCALEBED_HOME|GITHUB_.*|PULUMI_(BACKEND_URL|STACK|CONFIG_.*))$/.test(
          name,
        ),
    );
    return { ...Object.fromEntries(inherited), ...this.ownEnv };
  }

  async write(file: string, content: string): Promise<string> {
    const full = path.join(this.root, file);
    await mkdir(path.dirname(full), { recursive: true });
    await writeFile(full, content);
    return full;
  }

  /** Writes a stack file from its sections, given without `scalebed:`. It keeps the file's salt. */
  async writeStack(name: string, sections: Record<string, unknown>): Promise<void> {
    const file = path.join(this.root, "stacks", `Pulumi.${name}.yaml`);
    const earlier = existsSync(file) ? YAML.parse(await readFile(file, "utf8")) : {};
    const config = Object.entries(sections).map(([key, value]) => [`scalebed:${key}`, value]);
    await writeFile(file, YAML.stringify({ ...earlier, config: Object.fromEntries(config) }));
  }

  /** Copies one of the checkout's example stack files. */
  async useExample(name: string): Promise<void> {
    const file = path.join("stacks", `Pulumi.${name}.yaml`);
    await cp(path.join(packageRoot(), file), path.join(this.root, file));
  }

  async run(program: string, args: string[], options: CallOptions = {}): Promise<Outcome> {
    const { env, input = "", status = 0 } = options;
    const result = await execa(program, args, {
      cwd: this.root,
      env: { ...this.env, ...env },
      extendEnv: false,
      input,
      all: true,
      reject: false,
    });
    const { stdout, stderr, all, exitCode = -1 } = result;
    if (status !== "any" && exitCode !== status) {
      throw new Error(`${result.command} ended with ${exitCode}, not ${status}:\n${all}`);
    }
    return { status: exitCode, stdout, stderr, all };
  }

  scalebed(args: string[], options?: CallOptions): Promise<Outcome> {
    return this.run(launcher, args, options);
  }

  /** Runs a command as a user does after `eval "$(scalebed env STACK)"`. */
  inShell(stack: string, command: string[], options?: CallOptions): Promise<Outcome> {
    const script = 'exports=$("$1" env "$2") && eval "$exports" && shift 2 && exec "$@"';
    return this.run("sh", ["-c", script, "sh", launcher, stack, ...command], options);
  }

  /** Plain `pulumi` on the stack. */
  pulumi(stack: string, args: string[], options?: CallOptions): Promise<Outcome> {
    return this.inShell(stack, ["pulumi", ...args, "--non-interactive"], options);
  }

  /** The stack's outputs, secrets included. */
  async outputs(stack: string): Promise<any> {
    const { stdout } = await this.pulumi(stack, ["stack", "output", "--json", "--show-secrets"]);
    return JSON.parse(stdout);
  }

  /** Ends the processes of whatever a failed test left up, and removes the project. */
  async remove(): Promise<void> {
    for (const stack of await listIfPresent(path.join(this.home, "stacks"))) {
      const clusters = path.join(this.home, "stacks", stack, "clusters");
      for (const name of await listIfPresent(clusters)) {
        await removeKindLeftovers(path.join(clusters, name));
        await removeControlPlane(path.join(clusters, name));
      }
    }
    await rm(this.root, { recursive: true, force: true });
  }
}
