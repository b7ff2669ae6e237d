import { existsSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { InputError } from "../model/errors";

export function nearestFolderWith(file: string, start: string): string | undefined {
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, file))) return folder;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** The folder of this package: a checkout, or an installed copy. */
export function packageRoot(): string {
  return nearestFolderWith("package.json", __dirname) ?? __dirname;
}

/** The compiled form of one of our scripts, such as `cli/preload`. */
export function compiledScript(name: string): string {
  return path.join(packageRoot(), "dist", `${name}.js`);
}

/** The folder of `Pulumi.yaml`, where a stack file's relative paths start. */
export function projectRoot(): string {
  const root = nearestFolderWith("Pulumi.yaml", process.cwd());
  if (root !== undefined) return root;
  throw new InputError(
    `There is no Pulumi.yaml in ${process.cwd()} or above it. Run this inside a Scalebed project, or make one with: scalebed init`,
  );
}

/** State, kubeconfigs and logs. Private to the user. */
export function homeFolder(): string {
  const given = process.env.SCALEBED_HOME;
  if (given && path.isAbsolute(given)) return given;
  // Pulumi runs programs in other folders, so a relative path cannot start at the current one.
  return path.resolve(projectRoot(), given || ".scalebed");
}

/** Everything that one stack keeps on this machine. Removing the stack removes it. */
export function stackFolder(stack: string): string {
  return path.join(homeFolder(), "stacks", stack);
}

/** One cluster's keys, process records and logs. A stack may have several clusters. */
export function clusterFolder(stack: string, cluster: string): string {
  return path.join(stackFolder(stack), "clusters", cluster);
}

/** Built tools and charts, shared between projects. `bin/with-node` finds the same folder. */
export function cacheFolder(): string {
  const { SCALEBED_CACHE, XDG_CACHE_HOME } = process.env;
  const userCache = XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  return path.resolve(SCALEBED_CACHE || path.join(userCache, "scalebed"));
}

/** Whether a program is one that we installed, as opposed to the user's own. */
export function isInCache(file: string): boolean {
  return file.startsWith(cacheFolder() + path.sep);
}
