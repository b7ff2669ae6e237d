import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Manifest } from "../../../lib/model/kube-object";
import { crdFilesOf, type Framework } from "../model/frameworks";
import { withoutDescriptions } from "../../../lib/model/manifest-edits";
import { ensureModuleFiles } from "../../../lib/host/tools";

/** The CRDs of Kueue's frameworks, from the Go modules that Kueue itself is built against. */
export async function frameworkCrds(frameworks: readonly Framework[]): Promise<Manifest[]> {
  const crds: Manifest[] = [];
  for (const { module, file } of crdFilesOf(frameworks)) {
    const { parseManifests } = await import("../../../lib/model/manifests");
    const text = await readFile(path.join(await ensureModuleFiles(module), file), "utf8");
    crds.push(...withoutDescriptions(parseManifests(text, file)));
  }
  return crds;
}
