// An add-on's manifests. Their CRDs lose the descriptions, which are most of their size.
import { createReadStream, existsSync, statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../model/errors";
import { MANIFEST_LIMITS } from "../model/input-limits";
import type { Manifest } from "../model/kube-object";
import { withoutDescriptions } from "../model/manifest-edits";
import { textOf } from "../model/text";
import { readAtMost } from "./files";
import { projectRoot } from "./folders";
import { ProgramError, run } from "./run";
import { ensureProgram } from "./tools";

const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

async function parsed(text: string, origin: string): Promise<Manifest[]> {
  const { parseManifests } = await import("../model/manifests");
  return withoutDescriptions(parseManifests(text, origin));
}

export async function kustomize(folder: string): Promise<Manifest[]> {
  return parsed(await run(await ensureProgram("kubectl"), ["kustomize", folder]), folder);
}

/** The objects of a user's kustomize folder or file. A relative path starts at the project. */
export async function projectManifests(given: string): Promise<Manifest[]> {
  const place = path.resolve(projectRoot(), given);
  if (!existsSync(place)) {
    throw new InputError(
      `There is no file or folder ${place}. A relative path starts at the folder of Pulumi.yaml.`,
    );
  }
  if (!statSync(place).isDirectory()) {
    const bytes = await readAtMost(createReadStream(place), MANIFEST_LIMITS.bytes, place);
    return parsed(textOf(bytes), place);
  }
  if (!KUSTOMIZATION_FILES.some((file) => existsSync(path.join(place, file)))) {
    throw new InputError(
      `${place} has no kustomization.yaml. Name a kustomize folder, such as config/default, or one file.`,
    );
  }
  return kustomize(place).catch((error: unknown) => {
    throw error instanceof ProgramError ? new InputError(error.message) : error;
  });
}
