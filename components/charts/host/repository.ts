import { FAILSAFE_SCHEMA, load, mergeTag } from "js-yaml";
import {
  basicAuthorization,
  download,
  DownloadError,
  firstFound,
  isLoopback,
} from "../../../lib/host/download";
import { authorizedFor, jsonIn } from "../../../lib/host/registry";
import { InputError, ScalebedError } from "../../../lib/model/errors";
import { isRecord, itemsOf, valueAt } from "../../../lib/model/json";
import { someOf } from "../../../lib/model/text";
import { printable } from "../../../lib/model/urls";
import { spellingsOf } from "../model/source";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";

/** The second is what Helm pushed before 3.7. */
const CHART_LAYERS = [
  "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
  "application/tar+gzip",
];

/** The indexes of the largest public repositories are tens of megabytes. */
const MAX_INDEX_BYTES = 256 * 1024 * 1024;

async function readIndex(url: URL): Promise<Record<string, unknown>> {
  const hint =
    "Write the repository's URL and then the chart's name, as in https://flagger.app/flagger.";
  const body = await download(url, { maxBytes: MAX_INDEX_BYTES }).catch((error: unknown) => {
    const missing = error instanceof DownloadError && error.status === 404;
    throw missing ? new InputError(`${error.message} ${hint}`) : error;
  });
  try {
    const index = load(body.toString(), { schema: FAILSAFE_SCHEMA.withTags(mergeTag), json: true });
    const entries = valueAt(index, "entries");
    if (isRecord(entries)) return entries;
  } catch {
    // Reported below, like any other page that is no index.
  }
  throw new InputError(`${printable(url)} is not the index of a Helm repository. ${hint}`);
}

/** A chart's archive from the Helm repository whose URL, followed by `name`, is `chart`. */
export async function downloadFromRepository(
  chart: URL,
  name: string,
  version: string,
): Promise<Buffer> {
  const indexUrl = new URL(chart);
  indexUrl.pathname = chart.pathname.replace(/[^/]+\/?$/, "index.yaml");
  const entries = await readIndex(indexUrl);
  const releases = itemsOf(entries[name]);
  const versionOf = (release: unknown): string => String(valueAt(release, "version"));
  const release = releases.find((candidate) => spellingsOf(version).includes(versionOf(candidate)));
  const [location] = itemsOf(valueAt(release, "urls"));
  const url = typeof location === "string" ? URL.parse(location, indexUrl.href) : null;
  if (!url) {
    const others = releases.length > 0 ? releases.map(versionOf) : Object.keys(entries);
    const list = someOf(others);
    throw new InputError(
      `${printable(indexUrl)} has no ${name} ${version}. It has ${list || "no charts"}.`,
    );
  }
  if (url.protocol === "oci:") {
    url.pathname = url.pathname.replace(/:[^/]*$/, "");
    return pullChart(url, versionOf(release));
  }
  const authorization = url.origin === chart.origin ? basicAuthorization(chart) : undefined;
  return download(url, { authorization });
}

/** A chart's archive from an OCI registry. As for Docker, one on loopback speaks plain HTTP. */
export async function pullChart(reference: URL, version: string): Promise<Buffer> {
  const host = reference.host === "docker.io" ? "registry-1.docker.io" : reference.host;
  const scheme = isLoopback(reference) ? "http" : "https";
  const base = `${scheme}://${host}/v2${reference.pathname.replace(/\/$/, "")}`;
  const authorized = authorizedFor(reference);
  const get = (path: string, accept?: string): Promise<Buffer> =>
    authorized((authorization) => download(new URL(`${base}/${path}`), { authorization, accept }));

  // A tag cannot hold a `+`.
  const tags = spellingsOf(version.replaceAll("+", "_"));
  const manifest = jsonIn(await firstFound(tags, (tag) => get(`manifests/${tag}`, MANIFEST)));
  const layer = itemsOf(valueAt(manifest, "layers")).find((candidate) =>
    CHART_LAYERS.includes(String(valueAt(candidate, "mediaType"))),
  );
  const digest = String(valueAt(layer, "digest"));
  if (/^\w+:[\da-f]+$/.test(digest)) return get(`blobs/${digest}`);
  throw new ScalebedError(`${printable(reference)}:${version} is not a Helm chart.`);
}
