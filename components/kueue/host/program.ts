// Kueue's visibility server writes its certificate to /visibility, and no setting moves that. Only a
// binary that was linked with another folder can serve that API outside a container.
import { readFile } from "node:fs/promises";
import { ensureProgram } from "../../../lib/host/tools";
import { VISIBILITY_STAMP } from "../../../lib/host/tools/builds";
import { InputError } from "../../../lib/model/errors";
import type { KueueOnHost } from "../model/host-process";

const { variable, folder } = VISIBILITY_STAMP;

/**
 * @param wanted The user's own `VisibilityOnDemand`. Default: on where the binary allows it.
 * @param path The user's own build.
 */
export async function kueueOnHost(wanted: unknown, path?: string): Promise<KueueOnHost> {
  const built = wanted === true;
  const program = path === undefined ? { tool: "kueue" as const, built } : { path };
  const binary = path ?? (await ensureProgram({ program: "kueue", built }));
  const visibility = wanted !== false && (await readFile(binary)).includes(folder);
  if (wanted === true && !visibility) {
    const message = `cannot serve the visibility API on this machine. Link it with: -ldflags "-X ${variable}=${folder}"`;
    throw new InputError([{ path: ["program"], message }]);
  }
  return { program, visibility };
}
