import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import coerce from "semver/functions/coerce";
import satisfies from "semver/functions/satisfies";
import which from "which";
import { isInCache } from "../folders";
import { toolFor, type Tool, type ToolRequest } from "./catalogue";
import { isInstalled, storeFolder } from "./store";

async function isSuitable(file: string, onPath: NonNullable<Tool["onPath"]>): Promise<boolean> {
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const answer = await promisify(execFile)(file, onPath.versionArgs, {
    env,
    timeout: 20_000,
  }).catch(() => undefined);
  const version = coerce(/\d+\.\d+(\.\d+)?/.exec(answer?.stdout ?? "")?.[0]);
  return version !== null && satisfies(version, onPath.range);
}

/** The user's own copy of a program if it will do, or else ours if it is there. Installs nothing. */
export async function locateProgram(request: ToolRequest): Promise<string | undefined> {
  const { program, source, onPath } = toolFor(request);
  if (onPath) {
    // `scalebed env` puts our copies on PATH, and they may belong to an earlier pin.
    const candidates = (await which(program, { all: true, nothrow: true })) ?? [];
    for (const file of candidates.filter((candidate) => !isInCache(candidate))) {
      if (await isSuitable(file, onPath)) return path.resolve(file);
    }
  }
  return isInstalled(source) ? path.join(storeFolder(source), "bin", program) : undefined;
}
