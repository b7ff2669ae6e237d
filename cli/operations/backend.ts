// Pulumi's bookkeeping commands. The Automation API's own versions of them change the user's
// selected stack, write to the stack's file, and decrypt what we need not read.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import YAML from "yaml";
import { readIfPresent, writePrivateFile, writeRecord } from "../../lib/host/files";
import { cacheFolder, compiledScript } from "../../lib/host/folders";
import { ProgramError, run } from "../../lib/host/run";
import { messageOf, ScalebedError } from "../../lib/model/errors";
import { withoutExports, type Variables } from "./exports";
import { explained } from "./failures";
import { foldersFor, knownPrograms, pathWith, type Programs } from "./programs";
import type { Project } from "./project";
import { markVariables } from "./run-mark";
import { sdkVariables } from "./sdk-variables";
import type { Stack } from "./stack";
import { isEmpty, type Deployment } from "./state";

/** As Node reads a word of NODE_OPTIONS. */
const quoted = (word: string): string => `"${word.replace(/["\\]/g, "\\$&")}"`;

/** What to change in our own environment for any run of Pulumi. */
export function pulumiVariables(project: Project, programs: Programs): Variables {
  return {
    ...withoutExports(process.env),
    ...project.backendVariables,
    ...markVariables(),
    ...sdkVariables(project),
    PATH: pathWith(foldersFor(programs)),
    // The program and the dynamic provider each load hundreds of modules.
    NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE ?? path.join(cacheFolder(), "node"),
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${quoted(compiledScript("cli/preload"))}`,
    // The engine and the Kubernetes provider are short-lived, and spend much of that collecting garbage.
    GOGC: process.env.GOGC ?? "400",
    // Pulumi has four workers for each core, and a step that waits for a later one keeps its worker.
    PULUMI_PARALLEL: process.env.PULUMI_PARALLEL ?? "256",
    PULUMI_STACK: undefined,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    // A file without a salt must not give a stack that exists a new key.
    PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER: "true",
  };
}

async function pulumi(project: Project, cwd: string, args: string[]): Promise<string> {
  const programs = await knownPrograms(project);
  const env = pulumiVariables(project, programs);
  return run(programs.pulumi, [...args, "--non-interactive"], { cwd, env }).catch(
    (error: unknown) => {
      throw error instanceof ProgramError ? new ScalebedError(explained(error.message)) : error;
    },
  );
}

async function inWorkFolder({ project, workFolder }: Stack, args: string[]): Promise<string> {
  const settings = YAML.stringify({ name: project.name, runtime: "nodejs" });
  await writePrivateFile(path.join(workFolder, "Pulumi.yaml"), settings);
  return pulumi(project, workFolder, args);
}

export const NO_SUCH_STACK = /^(.*: )?error: no stack named .* found/m;

/** A handler that lets one answer of Pulumi's pass, and no other failure. */
function unless(answer: RegExp): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ScalebedError && answer.test(error.message)) return undefined;
    throw error;
  };
}

export async function stackNames(project: Project): Promise<string[]> {
  const onDisk = await project.stacksOnDisk();
  if (onDisk) return onDisk.sort();
  const listed = await pulumi(project, project.root, ["stack", "ls", "--json"]);
  // Pulumi Cloud names the stacks of other organisations in full.
  const names = (JSON.parse(listed) as { name: string }[]).map(({ name }) => name);
  return names.filter((name) => !name.includes("/")).sort();
}

/** True only when the stack's absence is certain without starting Pulumi. */
export async function isKnownAbsent({ project, name }: Stack): Promise<boolean> {
  return (await project.stacksOnDisk())?.includes(name) === false;
}

/** Creates the stack if need be, and says whether it did. */
export async function createStack(stack: Stack): Promise<boolean> {
  if ((await stack.project.stacksOnDisk())?.includes(stack.name)) return false;
  const config = YAML.parse((await readIfPresent(stack.configFile)) ?? "{}") as {
    secretsprovider?: string;
  };
  const provider = config.secretsprovider ? ["--secrets-provider", config.secretsprovider] : [];
  const args = ["stack", "init", stack.name, "--no-select", ...provider];
  try {
    await inWorkFolder(stack, args);
    return true;
  } catch (error) {
    const said = messageOf(error);
    // Pulumi takes the lock before it looks, so a stack that a dead run has locked says only that.
    const exists = said.includes("is currently locked")
      ? (await exportState(stack)) !== undefined
      : /stack .* already exists/.test(said);
    if (exists) return false;
    throw error;
  }
}

/** Removes a stack that has no resources. */
export async function removeStack(stack: Stack, { force = false } = {}): Promise<void> {
  const args = [
    "stack",
    "rm",
    stack.name,
    "--yes",
    "--preserve-config",
    ...(force ? ["--force"] : []),
  ];
  await inWorkFolder(stack, args).catch(unless(NO_SUCH_STACK));
  await stack.project.removeStackFiles(stack.name);
}

/** Removes a stack that stands for nothing real, and says whether it did. */
export async function removeIfEmpty(stack: Stack): Promise<boolean> {
  if (!isEmpty(await exportState(stack))) return false;
  await removeStack(stack, { force: true });
  return true;
}

/** Removes every lock of the stack. */
export async function cancelUpdate({ project, name }: Stack): Promise<void> {
  await pulumi(project, project.root, ["cancel", "--yes", "--stack", name]);
}

/** The stack's state as the backend has it now. Undefined when there is no such stack. */
export async function exportState(
  stack: Stack,
  { showSecrets = false } = {},
): Promise<Deployment | undefined> {
  if (await isKnownAbsent(stack)) return undefined;
  const args = [
    "stack",
    "export",
    "--stack",
    stack.name,
    ...(showSecrets ? ["--show-secrets"] : []),
  ];
  const text = await pulumi(stack.project, stack.project.root, args).catch(unless(NO_SUCH_STACK));
  return text === undefined ? undefined : (JSON.parse(text) as Deployment);
}

/** The values of a config file, decrypted with the stack's key. Undefined when there is no such stack. */
export async function decryptConfig(stack: Stack, file: string): Promise<string[] | undefined> {
  const args = ["config", "--json", "--show-secrets", "--stack", stack.name, "--config-file", file];
  const text = await inWorkFolder(stack, args).catch(unless(NO_SUCH_STACK));
  if (text === undefined) return undefined;
  return Object.values(JSON.parse(text) as Record<string, { value: string }>).map((v) => v.value);
}

export async function importState(stack: Stack, state: Deployment): Promise<void> {
  const file = path.join(stack.workFolder, "import.json");
  await writeRecord(file, state);
  try {
    await inWorkFolder(stack, ["stack", "import", "--stack", stack.name, "--file", file]);
  } finally {
    await rm(file, { force: true });
  }
}

/** Gives a stack that was not brought up here a config file. State holds all that Pulumi needs of it. */
export async function ensureConfigFile(stack: Stack): Promise<void> {
  if (existsSync(stack.configFile)) return;
  const { project, name, pullRequest } = stack;
  const text = await readIfPresent(project.stackFile(pullRequest?.base ?? name));
  // An ESC environment may be where the cloud's credentials come from.
  const environment: unknown = YAML.parseDocument(text ?? "").get("environment");
  await writePrivateFile(stack.configFile, YAML.stringify({ environment, config: {} }));
}
