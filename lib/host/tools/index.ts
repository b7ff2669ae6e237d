import { toolFor, type Tool, type ToolRequest } from "./catalogue";
import { locate, type Copy } from "./locate";
import type { ManifestSet } from "./manifests";

export type { Program, ToolRequest } from "./catalogue";

async function ensureTools(
  needed: readonly Tool[],
  optional: readonly Tool[] = [],
): Promise<(Copy | undefined)[]> {
  const tools = [...needed, ...optional];
  const found = await Promise.all(tools.map(locate));
  const missing = tools
    .filter((_, i) => !found[i])
    .map((tool) => ({ tool, optional: optional.includes(tool) }));
  if (missing.length === 0) return found;
  // Most runs find everything in place, and need not load the installers.
  const installed = await (await import("./install")).install(missing);
  return tools.map((tool, i) => found[i] ?? installed.get(tool));
}

/**
 * Installs whatever is missing, all at once, and returns the copies in the order of the requests.
 *
 * @param optional These are left out if they cannot be had.
 */
export async function ensurePrograms(
  requests: readonly ToolRequest[],
  optional: readonly ToolRequest[] = [],
): Promise<(Copy | undefined)[]> {
  const toolsOf = (list: readonly ToolRequest[]): Tool[] => list.map((each) => toolFor(each));
  return ensureTools(toolsOf(requests), toolsOf(optional));
}

/** The path of a binary, which is installed first if need be. */
export async function ensureProgram(request: ToolRequest): Promise<string> {
  const [copy] = await ensurePrograms([request]);
  if (!copy) throw new Error(`${toolFor(request).name} was not installed.`);
  return copy.path;
}

/** A folder with the manifests of a pinned release. */
export async function ensureModuleFiles(manifests: ManifestSet): Promise<string> {
  return ensureProgram({ manifests });
}
