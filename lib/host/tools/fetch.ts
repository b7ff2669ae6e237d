// Fills a folder from a download, and verifies it.
import { existsSync } from "node:fs";
import { chmod, mkdir, rename, rm } from "node:fs/promises";
import path from "node:path";
import { ScalebedError } from "../../model/errors";
import { BrokenOffError, DownloadError } from "../download";
import { listIfPresent } from "../files";
import { digestListedIn, digestOfFolder, refuseMismatch } from "./digests";
import { pullFile } from "./image";
import { pinOf } from "./pins";
import type { Meter } from "./progress";
import { UnavailableError, type Download, type Release, type RepositoryFolder } from "./sources";
import { atHomeOf, readSmallFile, save } from "./transfer";
import { unpack } from "./unpack";

/** The checksum that the makers list for a release, if they list one. */
export async function publishedDigest({ url, checksumUrls }: Release): Promise<string | undefined> {
  for (const address of checksumUrls) {
    const listing = await atHomeOf(address, readSmallFile).catch((error: unknown) => {
      if (error instanceof DownloadError && error.status === 404) return undefined;
      throw error;
    });
    const digest = listing && digestListedIn(listing, path.posix.basename(url));
    if (digest) return digest;
  }
  return undefined;
}

const isWithin = (member: string, folder: string): boolean => `${member}/`.startsWith(`${folder}/`);

async function fetchRelease(
  { name, url, unpack: layout }: Release,
  folder: string,
  expected: string | undefined,
  meter: Meter,
): Promise<string> {
  const file = path.join(folder, "download");
  const digest = await atHomeOf(url, (at) => save(at, file, { expected, meter }));
  if (!layout) {
    await rename(file, path.join(folder, "bin", name));
    return digest;
  }
  const into = path.join(folder, layout.into);
  await unpack(file, url, (parts) => {
    const member = parts.slice(layout.strip).join("/");
    return layout.keep.some((kept) => isWithin(member, kept)) ? path.join(into, member) : undefined;
  });
  await rm(file);
  const lacking = layout.keep.find((kept) => !existsSync(path.join(into, kept)));
  if (lacking) throw new ScalebedError(`${url} has no ${lacking} where Scalebed expects it.`);
  return digest;
}

async function fetchRepositoryFolder(
  { url, folder: wanted }: RepositoryFolder,
  folder: string,
  expected: string | undefined,
  meter: Meter,
): Promise<string> {
  const file = path.join(folder, ".download");
  await atHomeOf(url, (at) => save(at, file, { expected: undefined, meter }));
  await unpack(file, url, ([, ...parts]) => {
    const member = parts.join("/");
    return isWithin(member, wanted) ? path.join(folder, member.slice(wanted.length)) : undefined;
  });
  await rm(file);
  const digest = await digestOfFolder(folder);
  refuseMismatch(`The folder ${wanted} of ${url}`, expected, digest);
  return digest;
}

/** Fills the folder and returns the download's digest, which must be `expected` if that is given. */
export async function fetchInto(
  download: Download,
  folder: string,
  expected: string | undefined,
  meter: Meter,
): Promise<string> {
  if (download.type === "repository") {
    await mkdir(folder, { recursive: true });
    return fetchRepositoryFolder(download, folder, expected, meter);
  }
  const bin = path.join(folder, "bin");
  await mkdir(bin, { recursive: true });
  const digest = await (download.type === "image"
    ? pullFile(download, folder, expected, meter)
    : fetchRelease(download, folder, expected, meter));
  for (const file of await listIfPresent(bin)) await chmod(path.join(bin, file), 0o755);
  return digest;
}

/** Only an image can do without: its parts carry their own digests. */
async function trustedDigest(download: Download): Promise<string | undefined> {
  const pin = pinOf(download);
  if (pin !== undefined || download.type === "image") return pin;
  const published = download.type === "download" ? await publishedDigest(download) : undefined;
  if (published) return published;
  throw new UnavailableError(
    `Cannot verify ${download.url}: it has no pinned checksum, and no published one was found.`,
  );
}

/** Fills the folder with a verified download. A server that is not there, or lacks it, makes it unavailable. */
export async function fetchVerified(
  download: Download,
  folder: string,
  meter: Meter,
): Promise<void> {
  try {
    await fetchInto(download, folder, await trustedDigest(download), meter);
  } catch (error) {
    const isAway = error instanceof DownloadError && !(error instanceof BrokenOffError);
    throw isAway ? new UnavailableError(error.message) : error;
  }
}
