import path from "node:path";
import type { Manifest } from "../model/kube-object";
import { readRecord, writeRecord } from "./files";
import { kustomize } from "./kustomize";
import { ensureModuleFiles } from "./tools";
import type { ManifestSet } from "./tools/manifests";

/**
 * The objects of a kustomization that a pinned release ships. The release never changes, so they are
 * rendered once and kept beside it.
 */
export async function moduleManifests(
  module: ManifestSet,
  kustomization: string,
): Promise<Manifest[]> {
  const folder = path.join(await ensureModuleFiles(module), kustomization);
  const file = path.join(folder, "rendered.json");
  const kept = await readRecord<Manifest[]>(file);
  if (kept) return kept;
  const objects = await kustomize(folder);
  await writeRecord(file, objects);
  return objects;
}
