import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import coerce from "semver/functions/coerce";
import satisfies from "semver/functions/satisfies";
import which from "which";
import { InputError } from "../../model/errors";
import { isInCache } from "../folders";
import { toolFor, type Tool, type ToolRequest, type VersionCheck } from "./catalogue";
import { isDownload, type Source } from "./sources";
import { isInstalled, storeFolder } from "./store";

const CHOICES = ["auto", "download", "build"] as const;

export function chosenSource(): (typeof CHOICES)[number] {
  const given = process.env.SCALEBED_TOOL_SOURCE || "auto";
  const choice = CHOICES.find((each) => each === given);
  if (choice) return choice;
  throw new InputError(
    `SCALEBED_TOOL_SOURCE is ${JSON.stringify(given)}. Use one of ${CHOICES.join(", ")}, or unset it.`,
  );
}

/** The sources that `SCALEBED_TOOL_SOURCE` allows, in the order to try. */
export function allowedSources({ sources }: Tool): Source[] {
  const choice = chosenSource();
  if (choice === "auto") return sources;
  return sources.filter((source) => isDownload(source) === (choice === "download"));
}

/** A tool that is on this machine. */
export interface Copy {
  path: string;
  /** Unknown for some of the user's own. */
  version?: string;
  /** Absent for the user's own. */
  source?: Source;
}

async function suitableVersion(
  file: string,
  { args, range }: VersionCheck,
): Promise<string | undefined> {
  const env = { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const answer = await promisify(execFile)(file, args, { env, timeout: 20_000 }).catch(
    () => undefined,
  );
  const printed = answer?.stdout ?? "";
  const version = coerce(/\d+\.\d+(\.\d+)?/.exec(printed)?.[0]);
  const wanted = typeof range === "string" ? range : range(printed);
  return version && satisfies(version, wanted) ? version.version : undefined;
}

async function usersCopy({ name, onPath, elsewhere }: Tool): Promise<Copy | undefined> {
  if (!onPath) return undefined;
  // `scalebed env` puts our copies on PATH, and they may belong to an earlier pin.
  const candidates = (await which(name, { all: true, nothrow: true })) ?? [];
  for (const file of candidates.filter((candidate) => !isInCache(candidate))) {
    if (onPath === "any") return { path: path.resolve(file) };
    const version = await suitableVersion(file, onPath);
    if (version) return { path: path.resolve(file), version };
  }
  // Pulumi marks a plugin that it has not finished installing.
  const isThere =
    elsewhere && existsSync(elsewhere) && !existsSync(`${path.dirname(elsewhere)}.partial`);
  return isThere ? { path: elsewhere } : undefined;
}

/** The tool as the source leaves it in the cache. */
export function copyFrom({ name, isFolder }: Tool, source: Source): Copy {
  const folder = storeFolder(source);
  const file = isFolder ? folder : path.join(folder, "bin", name);
  return { path: file, version: source.version, source };
}

export function cachedCopy(tool: Tool): Copy | undefined {
  const source = allowedSources(tool).find(
    (each) => (tool.exactVersion ?? each.version) === each.version && isInstalled(each),
  );
  return source && copyFrom(tool, source);
}

/** The user's own copy if it will do, or else ours if it is there. Installs nothing. */
export async function locate(tool: Tool): Promise<Copy | undefined> {
  return (await usersCopy(tool)) ?? cachedCopy(tool);
}

export async function locateProgram(request: ToolRequest): Promise<string | undefined> {
  return (await locate(toolFor(request)))?.path;
}
