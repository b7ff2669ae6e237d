// What `init` finds out about the folder before it writes anything.
import { existsSync } from "node:fs";
import path from "node:path";
import YAML from "yaml";
import { readIfPresent } from "../../../lib/host/files";
import { nearestFolderWith } from "../../../lib/host/folders";
import { InputError } from "../../../lib/model/errors";
import { isRecord } from "../../../lib/model/json";

const PROGRAM = "stacks/program/index.js";
const PROJECT_NAME = /^\w[\w.-]{0,99}$/;

export const INSTALLED_PACKAGE = "node_modules/scalebed";

export interface Site {
  /** Where Pulumi.yaml goes. */
  folder: string;
  /** The top of the git repository, or the folder itself outside one. */
  repository: string;
  /** The folder whose node_modules has this package. */
  installation: string;
  /** The Pulumi project's name. */
  name: string;
}

/** The top-level keys of a YAML or JSON file, as far as they can be read. */
async function keysOf(file: string): Promise<Record<string, unknown> | undefined> {
  const text = await readIfPresent(file);
  if (text === undefined) return undefined;
  const document = YAML.parseDocument(text);
  const value: unknown = document.errors.length > 0 ? undefined : document.toJS();
  return isRecord(value) ? value : {};
}

/** The name of the project that an earlier `init` made here. Any other project is refused. */
async function earlierName(folder: string): Promise<string | undefined> {
  const settings = await keysOf(path.join(folder, "Pulumi.yaml"));
  if (settings?.main === PROGRAM && typeof settings.name === "string") return settings.name;
  const other = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"]
    .map((name) => path.join(folder, name))
    .find(existsSync);
  if (other === undefined) return undefined;
  throw new InputError(
    `${other} is another Pulumi project, and a folder holds only one. Run init in a folder of its own, such as e2e/, or import Scalebed's components into that project.`,
  );
}

/** Marks and state tell projects apart by name, so two repositories should not get the same one. */
function defaultName(repository: string, folder: string): string {
  const words = path.relative(path.dirname(repository), folder).match(/\w+/g) ?? [];
  return [...words, "clusters"].join("-").toLowerCase().slice(-100).replace(/^-/, "");
}

export async function survey(folder: string, givenName: string | undefined): Promise<Site> {
  if (givenName !== undefined && !PROJECT_NAME.test(givenName)) {
    throw new InputError(
      `--name ${JSON.stringify(givenName)} is not a project name. Use up to 100 letters, digits, "_", "-" and ".", and start with neither of the last two.`,
    );
  }
  const earlier = await earlierName(folder);
  if (earlier !== undefined && (givenName ?? earlier) !== earlier) {
    throw new InputError(
      `This project is already named ${earlier}. Leave out --name, or take its stacks down and edit Pulumi.yaml.`,
    );
  }
  const installation = nearestFolderWith(`${INSTALLED_PACKAGE}/package.json`, folder);
  if (installation === undefined) {
    throw new InputError(
      `Scalebed is not installed in ${folder} or above it, so the program could not load it. Install its tarball or git URL here first, with npm, pnpm, or Yarn with nodeLinker: node-modules.`,
    );
  }
  const repository = nearestFolderWith(".git", folder) ?? folder;
  const name = earlier ?? givenName ?? defaultName(repository, folder);
  return { folder, repository, installation, name };
}

/** Why an install on a runner would not get this package. */
export async function runnerWarnings({ repository, installation }: Site): Promise<string[]> {
  const isOutside = (file: string): boolean =>
    path.relative(repository, file).split(path.sep)[0] === "..";
  const manifest = path.join(installation, "package.json");
  if (isOutside(manifest))
    return [`${manifest} is outside the repository, so the workflows cannot install from it.`];
  const { dependencies, devDependencies } = (await keysOf(manifest)) ?? {};
  const source = [dependencies, devDependencies]
    .filter(isRecord)
    .map(({ scalebed }) => scalebed)
    .find((each) => typeof each === "string");
  const [, file] = /^(?:git\+)?file:(.*)/.exec(source ?? "") ?? [];
  if (file === undefined || !isOutside(path.resolve(installation, file))) return [];
  return [
    `Scalebed was installed from ${file}, which a runner does not have. For the workflows, install a tarball that is in the repository, or a git URL that a runner can reach.`,
  ];
}
