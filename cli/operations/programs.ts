import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import which from "which";
import { readRecord, writeRecord } from "../../lib/host/files";
import { isInCache } from "../../lib/host/folders";
import type { ToolRequest } from "../../lib/host/tools";
import type { Project } from "./project";

export interface Programs {
  pulumi: string;
  kubectl: string;
}

const recordFile = (project: Project): string => path.join(project.home, "programs.json");

/** Installs what is missing, and notes where Pulumi and kubectl are. */
export async function installPrograms(
  project: Project,
  others: readonly ToolRequest[] = [],
): Promise<Programs> {
  const { ensureProgram, ensurePrograms } = await import("../../lib/host/tools");
  const { locateProgram } = await import("../../lib/host/tools/locate");
  // Locating a user's own copy starts it, so each is located once.
  const found = await Promise.all([locateProgram("pulumi"), locateProgram("kubectl")]);
  await ensurePrograms([
    ...(["pulumi", "kubectl"] as const).filter((_, i) => !found[i]),
    ...others,
  ]);
  const programs = {
    pulumi: found[0] ?? (await ensureProgram("pulumi")),
    kubectl: found[1] ?? (await ensureProgram("kubectl")),
  };
  await writeRecord(recordFile(project), programs);
  return programs;
}

/** The programs that the last `up` used, if they are still there. Finding them starts nothing. */
export async function knownPrograms(project: Project): Promise<Programs> {
  const known = await readRecord<Programs>(recordFile(project));
  const usable = known && existsSync(known.pulumi) && existsSync(known.kubectl);
  return usable ? known : installPrograms(project);
}

/** The folders to put first on PATH for a shell to find these programs, and the Node that runs us. */
export function foldersFor({ pulumi, kubectl }: Programs): string[] {
  return [pulumi, kubectl, process.execPath].flatMap((file) => {
    const first = which.sync(path.basename(file), { nothrow: true });
    if (first === null || realpathSync(first) !== realpathSync(file)) return path.dirname(file);
    // The launcher may have put our copy on PATH for this process alone.
    return isInCache(first) ? path.dirname(first) : [];
  });
}

export function pathWith(folders: readonly string[]): string {
  return [...new Set([...folders, ...(process.env.PATH?.split(path.delimiter) ?? [])])].join(
    path.delimiter,
  );
}
