import path from "node:path";
import which from "which";
import { cacheFolder } from "../folders";
import { withLock } from "../lock";
import { run } from "../run";
import { withProgress } from "./progress";
import type { CondaPackage } from "./sources";

/** The program that installs from conda-forge. */
export async function findInstaller(): Promise<string | undefined> {
  for (const name of ["micromamba", "mamba", "conda"]) {
    const found = await which(name, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

export async function installFromConda(
  installer: string,
  { name, version }: CondaPackage,
  folder: string,
): Promise<void> {
  const args = ["create", "-q", "-y", "-p", folder, "--override-channels", "-c", "conda-forge"];
  // Installers share one package cache, and give up when they find it locked for long.
  await withLock(path.join(cacheFolder(), "conda"), () =>
    withProgress(`Installing ${name} ${version} from conda-forge`, 20, () =>
      run(installer, [...args, `${name}=${version}`]),
    ),
  );
}
