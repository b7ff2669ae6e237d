import { ensurePrograms, type ToolRequest } from "../../lib/host/tools";
import { toolFor } from "../../lib/host/tools/catalogue";
import { inventory, type ToolReport } from "../../lib/host/tools/inventory";
import { allowedSources } from "../../lib/host/tools/locate";
import { hostPlatform, parsePlatform, type ToolPlatform } from "../../lib/host/tools/platform";
import { isDownload } from "../../lib/host/tools/sources";
import { InputError, ScalebedError } from "../../lib/model/errors";
import { KEDA_PROGRAMS, RECENT_ETCD } from "../../lib/model/versions";
import { toolsFor } from "../../program/needs";
import { defineStack, type DefinitionOptions } from "./definition";
import { CORE_PROGRAMS, SUITE_PROGRAMS } from "./programs";
import { openStack } from "./stack";

export interface ToolsOptions extends Pick<DefinitionOptions, "set"> {
  platform?: string;
  install?: boolean;
}

const OF_ANY_STACK: ToolRequest[] = [
  RECENT_ETCD,
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kwok",
  ...KEDA_PROGRAMS,
  "kueue",
  "metrics-server",
  "prometheus",
  "flagger",
  ...(["kwok", "keda", "kueue"] as const).map((manifests) => ({ manifests })),
];

async function neededBy(name: string | undefined, { set }: ToolsOptions): Promise<ToolRequest[]> {
  if (name !== undefined) return toolsFor((await defineStack(await openStack(name), { set })).spec);
  if (set) throw new InputError("--set needs a stack: scalebed tools STACK");
  return OF_ANY_STACK;
}

/** Fills the cache for another system, as far as downloads go: nothing is compiled for it. */
async function downloadFor(platform: ToolPlatform, requests: ToolRequest[]): Promise<void> {
  const { downloadAll } = await import("../../lib/host/tools/install");
  const sources = requests.flatMap((request) => allowedSources(toolFor(request, platform)));
  const unavailable = await downloadAll(sources.filter(isDownload));
  if (unavailable.size > 0) throw new ScalebedError([...unavailable.values()].join("\n"));
}

export async function listTools(
  name: string | undefined,
  options: ToolsOptions,
): Promise<{ platform: ToolPlatform; tools: ToolReport[] }> {
  const platform =
    options.platform === undefined ? hostPlatform() : parsePlatform(options.platform);
  const needed = await neededBy(name, options);
  const requests: ToolRequest[] = ["node", ...CORE_PROGRAMS, ...needed, ...SUITE_PROGRAMS];
  if (options.install) {
    await (platform === hostPlatform()
      ? ensurePrograms(requests)
      : downloadFor(platform, requests));
  }
  return { platform, tools: await inventory(requests, platform) };
}
