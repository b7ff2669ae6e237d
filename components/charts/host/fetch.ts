import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { projectRoot } from "../../../lib/host/folders";
import { InputError, ScalebedError } from "../../../lib/model/errors";
import { isUrl, parseUrl, printable } from "../../../lib/model/urls";
import { chartSource, spellingsOf, type ChartRef, type RemoteChart } from "../model/source";
import { bytesIfPresent, checkDigest, pinnedFile, type Content } from "./cache";

// The HTTP client is imported only on a miss: most runs find everything in the cache.

/** Relative paths start at the folder of `Pulumi.yaml`. */
export function projectPath(given: string): string {
  return path.isAbsolute(given) ? given : path.resolve(projectRoot(), given);
}

/** What the archive may be called in a mirror. */
function fileNames(source: RemoteChart): string[] {
  if (source.type === "archive") return [source.file];
  return spellingsOf(source.version).map((version) => `${source.name}-${version}.tgz`);
}

async function fromMirror(mirror: string, files: readonly string[]): Promise<Content> {
  if (isUrl(mirror)) {
    const { download, firstFound } = await import("../../../lib/host/download");
    return firstFound(files, async (file) => {
      const url = parseUrl(mirror, ["https", "http"]);
      url.pathname = path.posix.join(url.pathname, file);
      return { bytes: await download(url), origin: printable(url) };
    });
  }
  for (const file of files) {
    const origin = path.join(projectPath(mirror), file);
    const bytes = await bytesIfPresent(origin);
    if (bytes) return { bytes, origin };
  }
  throw new ScalebedError(
    `SCALEBED_CHART_MIRROR is ${mirror}, which has no ${files[0] ?? ""}. Put it there, or unset the variable.`,
  );
}

async function fromHome(source: RemoteChart): Promise<Content> {
  const origin = printable(source.url);
  if (source.type === "archive") {
    return {
      bytes: await (await import("../../../lib/host/download")).download(source.url),
      origin,
    };
  }
  const { url, name, version } = source;
  const { downloadFromRepository, pullChart } = await import("./repository");
  const bytes = await (source.type === "oci"
    ? pullChart(url, version)
    : downloadFromRepository(url, name, version));
  return { bytes, origin: `${origin} ${version}` };
}

async function localChart(given: string, digest: string | undefined): Promise<string> {
  const chart = projectPath(given);
  if (!existsSync(chart)) {
    throw new InputError(
      `There is no chart at ${chart}. For one in a Helm repository, write the repository's URL ` +
        "and then the chart's name, as in https://flagger.app/flagger.",
    );
  }
  if (!(await stat(chart)).isDirectory()) {
    if (digest !== undefined) checkDigest({ bytes: await readFile(chart), origin: chart }, digest);
  } else if (!existsSync(path.join(chart, "Chart.yaml"))) {
    throw new InputError(`${chart} is not a chart: it has no Chart.yaml.`);
  } else if (digest !== undefined) {
    throw new InputError(`${chart} is a folder, which has no digest. Remove the digest.`);
  }
  return chart;
}

/** The path of a chart: a local folder, or an archive whose digest was checked just now. */
export async function fetchChart(ref: ChartRef): Promise<string> {
  const source = chartSource(ref);
  if (source.type === "local") return localChart(source.path, ref.digest);
  const files = fileNames(source);
  const mirror = process.env.SCALEBED_CHART_MIRROR;
  return pinnedFile(files[0] ?? "", ref.digest, () =>
    mirror ? fromMirror(mirror, files) : fromHome(source),
  );
}
