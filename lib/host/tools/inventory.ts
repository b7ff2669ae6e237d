// What `scalebed tools` shows.
import { toolFor, type Tool, type ToolRequest } from "./catalogue";
import { allowedSources, cachedCopy, locate } from "./locate";
import { pinOf } from "./pins";
import { hostPlatform, type ToolPlatform } from "./platform";
import { addressOf, isDownload, type Source } from "./sources";

const SOURCE_NAMES = {
  download: "download",
  repository: "download",
  image: "image",
  conda: "package",
  go: "build",
  "go-files": "build",
} as const;

export interface ToolReport {
  name: string;
  version: string;
  /** Where Scalebed's copy is from, or would be. Null when there is no way to get one. */
  source: (typeof SOURCE_NAMES)[Source["type"]] | null;
  url: string | null;
  /** The pinned digest. */
  digest: string | null;
  verifiedBy: "pin" | "checksum file" | "image digests" | "go.sum" | "conda" | null;
  /** Null until it is installed. */
  path: string | null;
  /** `path` is the user's own copy, so Scalebed needs none. */
  own: boolean;
}

function verifierOf(source: Source): ToolReport["verifiedBy"] {
  if (!isDownload(source)) return source.type === "conda" ? "conda" : "go.sum";
  if (pinOf(source)) return "pin";
  return source.type === "image" ? "image digests" : "checksum file";
}

async function reportOn(tool: Tool, isHost: boolean): Promise<ToolReport> {
  const found = isHost ? await locate(tool) : cachedCopy(tool);
  // A build or a package in the cache is for this machine.
  const copy = isHost || (found?.source && isDownload(found.source)) ? found : undefined;
  const source = copy?.source ?? allowedSources(tool)[0];
  const download = source && isDownload(source) ? source : undefined;
  return {
    name: tool.name,
    version: copy?.version ?? (source ?? tool.sources[0])?.version ?? "",
    source: source ? SOURCE_NAMES[source.type] : null,
    url: download ? addressOf(download) : null,
    digest: (download && pinOf(download)) ?? null,
    verifiedBy: source ? verifierOf(source) : null,
    path: copy?.path ?? null,
    own: copy !== undefined && copy.source === undefined,
  };
}

/** A report on each tool, and on Go if one is still to be built. */
export async function inventory(
  requests: readonly ToolRequest[],
  platform: ToolPlatform,
): Promise<ToolReport[]> {
  const report = (request: ToolRequest): Promise<ToolReport> =>
    reportOn(toolFor(request, platform), platform === hostPlatform());
  const reports = await Promise.all(requests.map(report));
  if (reports.some(({ source, path }) => source === "build" && path === null)) {
    reports.push(await report("go"));
  }
  return [...new Map(reports.map((each) => [`${each.name} ${each.version}`, each])).values()];
}
