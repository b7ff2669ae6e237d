import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { removeTree } from "../files";
import { cacheFolder, packageRoot } from "../folders";
import { withLock } from "../lock";
import { say } from "../say";
import type { Source } from "./sources";

export function goModuleFolder(module: string): string {
  return path.join(packageRoot(), "tools", "go", module);
}

/** A digest of everything that decides what a build gives, so that a changed pin builds anew. */
function fingerprint(modules: readonly string[], recipe: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify(recipe));
  for (const folder of modules.map(goModuleFolder)) {
    for (const file of readdirSync(folder).sort())
      hash.update(readFileSync(path.join(folder, file)));
  }
  return hash.digest("hex").slice(0, 12);
}

function folderName(source: Source): string {
  switch (source.type) {
    case "download":
    case "image":
      return `${source.name}-${source.version}-${source.platform}`;
    case "repository":
    case "conda":
      return `${source.name}-${source.version}`;
    case "go": {
      const modules = source.builds.map(({ module }) => module);
      const recipe = source.builds.map(({ programs, stamps }) => [programs, stamps]);
      return `${source.name}-${fingerprint(modules, recipe)}`;
    }
    case "go-files":
      return `${source.name}-${fingerprint([source.module], source)}`;
  }
}

/** Where a source is installed in the cache. Its programs are in `bin/`. */
export function storeFolder(source: Source): string {
  return path.join(cacheFolder(), "tools", folderName(source));
}

const marker = (source: Source): string => path.join(storeFolder(source), ".complete");

export function isInstalled(source: Source): boolean {
  return existsSync(marker(source));
}

/** By folder. Several tools may come from one source. */
const underWay = new Map<string, Promise<void>>();

/**
 * Fills the source's folder once, under a lock. The marker is written last, so what an interrupted
 * run left is never used, and the next run starts it over.
 */
export async function installOnce(
  source: Source,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = storeFolder(source);
  if (isInstalled(source)) return folder;
  const install = async (): Promise<void> => {
    if (isInstalled(source)) return;
    await removeTree(folder);
    await fill(folder).catch(async (error: unknown) => {
      await removeTree(folder);
      throw error;
    });
    await writeFile(marker(source), "");
  };
  const turn =
    underWay.get(folder) ??
    withLock(folder, install, () => {
      say(`Waiting for another run to finish installing ${path.basename(folder)}`);
    }).finally(() => underWay.delete(folder));
  underWay.set(folder, turn);
  await turn;
  return folder;
}
