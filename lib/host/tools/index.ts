import path from "node:path";
import { say } from "../say";
import { MODULE_FILES, toolFor, type GoSource, type Source, type ToolRequest } from "./catalogue";
import { locateProgram } from "./locate";
import { roughly } from "./progress";
import { installOnce, storeFolder } from "./store";

export type { Program, ToolRequest } from "./catalogue";

// The installers are imported only when something is missing: most runs find everything in place.
async function install(source: Source): Promise<string> {
  return installOnce(source, async (folder) => {
    if (source.type === "conda") return (await import("./conda")).installFromConda(source, folder);
    const { buildPrograms, copyModuleFiles } = await import("./go");
    const go = await ensureProgram("go");
    if (source.type === "go-files") return copyModuleFiles(go, source, folder);
    for (const build of source.builds) await buildPrograms(go, build, path.join(folder, "bin"));
  });
}

/** The path of a program, which is installed first if need be. */
export async function ensureProgram(request: ToolRequest): Promise<string> {
  const { program, source } = toolFor(request);
  return (await locateProgram(request)) ?? path.join(await install(source), "bin", program);
}

/** A folder with the manifests that a pinned Go module ships. */
export async function ensureModuleFiles(name: keyof typeof MODULE_FILES): Promise<string> {
  return install(MODULE_FILES[name]);
}

/** Builds one source at a time, while the sources of the later ones download. */
async function buildAll(sources: readonly GoSource[]): Promise<void> {
  if (sources.length === 0) return;
  const builds = sources.flatMap((source) => source.builds);
  const seconds = builds.reduce((sum, build) => sum + build.estimateSeconds, 0);
  const names = sources.map(({ name }) => name).join(", ");
  say(
    `To build: ${names}. On two cores that takes ${roughly(seconds)}, once; it is safe to interrupt.`,
  );
  const { downloadSources } = await import("./go");
  const go = await ensureProgram("go");
  const prefetch = async (): Promise<void> => {
    // A download that fails here is tried again by its build, which reports it.
    for (const build of builds.slice(1)) await downloadSources(go, build).catch(() => undefined);
  };
  const compile = async (): Promise<void> => {
    for (const source of sources) await install(source);
  };
  await Promise.all([prefetch(), compile()]);
}

/** Installs whichever of the programs are missing, with downloads and builds side by side. */
export async function ensurePrograms(requests: readonly ToolRequest[]): Promise<void> {
  const missing = new Map<string, Source>();
  for (const request of requests) {
    const { source } = toolFor(request);
    if (!(await locateProgram(request))) missing.set(storeFolder(source), source);
  }
  if (missing.size === 0) return;
  const packages = [...missing.values()].filter((source) => source.type === "conda");
  if (packages.length > 0) {
    // Say now what cannot be had, not after twenty minutes of compiling.
    const wanted = packages.map((source) => `${source.package} ${source.version}`);
    await (await import("./conda")).findInstaller(wanted.join(", "));
  }
  const programs = [...missing.values()].filter((source) => source.type === "go");
  await Promise.all([...packages.map(install), buildAll(programs)]);
}
