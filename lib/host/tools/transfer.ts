// Gets a file from its makers, or from `SCALEBED_TOOL_MIRROR` in their place.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError } from "../../model/errors";
import { MEBIBYTE } from "../../model/input-limits";
import { isUrl, parseUrl, printable } from "../../model/urls";
import { DownloadError, stream, type DownloadOptions, type Receiver } from "../download";
import { nearestFolderWith } from "../folders";
import { algorithmOf, refuseMismatch } from "./digests";
import type { Meter } from "./progress";

/** With no network, the fallback should start within seconds. */
const PATIENCE_MS = 5000;
const MAX_BYTES = 2048 * MEBIBYTE;

/** The mirror, as a URL that ends in a slash. */
export function mirror(): URL | undefined {
  const given = process.env.SCALEBED_TOOL_MIRROR;
  if (!given) return undefined;
  if (isUrl(given) && !given.startsWith("file:")) {
    const url = parseUrl(given, ["https", "http"]);
    url.pathname = path.posix.join(url.pathname, "/");
    return url;
  }
  // Pulumi runs programs in other folders, so a relative path starts at the project's.
  const start = nearestFolderWith("Pulumi.yaml", process.cwd()) ?? ".";
  const folder = isUrl(given) ? fileURLToPath(given) : path.resolve(start, given);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    return pathToFileURL(path.join(folder, "/"));
  }
  throw new InputError(
    `SCALEBED_TOOL_MIRROR is ${folder}, which is not a folder. Give a folder or a URL, or unset the variable.`,
  );
}

/** The first result for the places where a file may be. In a mirror, the longer path tells like names apart. */
export async function atHomeOf<T>(address: string, get: (url: URL) => Promise<T>): Promise<T> {
  const [home, base] = [new URL(address), mirror()];
  if (!base) return get(home);
  return get(new URL(`./${home.host}${home.pathname}`, base)).catch((error: unknown) => {
    // An object store that may not be listed answers 403 for what it lacks.
    if (!(error instanceof DownloadError && [403, 404].includes(error.status))) throw error;
    return get(new URL(`./${path.posix.basename(home.pathname)}`, base));
  });
}

async function receiveFrom<T>(
  url: URL,
  options: DownloadOptions,
  receive: Receiver<T>,
): Promise<T> {
  if (url.protocol !== "file:")
    return stream(url, { ...options, patienceMs: PATIENCE_MS }, receive);
  const found = statSync(url, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new DownloadError(url, "there is no such file", 404);
  return receive(createReadStream(url), found.size);
}

export function readSmallFile(url: URL, options: DownloadOptions = {}): Promise<Buffer> {
  return receiveFrom(url, options, (chunks) => buffer(chunks));
}

export interface SaveOptions extends DownloadOptions {
  /** The digest that the file must have. */
  expected: string | undefined;
  meter: Meter;
}

/** Streams a URL to a file, and returns its digest. */
export async function save(
  url: URL,
  file: string,
  { expected, meter, ...options }: SaveOptions,
): Promise<string> {
  const algorithm = algorithmOf(expected);
  const digest = await receiveFrom(url, { ...options, maxBytes: MAX_BYTES }, async (body, size) => {
    const hash = createHash(algorithm);
    const count = meter(url.href, size);
    async function* hashed(): AsyncIterable<Buffer> {
      for await (const chunk of body) {
        hash.update(chunk);
        count(chunk.length);
        yield chunk;
      }
    }
    await pipeline(hashed(), createWriteStream(file));
    return `${algorithm}:${hash.digest("hex")}`;
  });
  refuseMismatch(printable(url), expected, digest);
  return digest;
}
