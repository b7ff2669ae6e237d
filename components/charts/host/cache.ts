import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { writePrivateFile } from "../../../lib/host/files";
import { cacheFolder } from "../../../lib/host/folders";
import { withLock } from "../../../lib/host/lock";
import { hasCode, InputError } from "../../../lib/model/errors";

export interface Content {
  bytes: Buffer;
  /** Where it came from, fit for a message. */
  origin: string;
}

export function sha256(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex");
}

export async function bytesIfPresent(file: string): Promise<Buffer | undefined> {
  return readFile(file).catch((error: unknown) => {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  });
}

export function checkDigest({ bytes, origin }: Content, expected: string): void {
  const found = sha256(bytes);
  if (found === expected) return;
  throw new InputError(
    `${origin} does not have the pinned digest.\n  expected sha256 ${expected}\n  found    sha256 ${found}\n` +
      "If you changed the version, and trust what was found, pin that. Otherwise the file was altered.",
  );
}

/**
 * The path of a cached file that has the digest, checked just now. Only a missing or damaged file
 * is fetched. Content with no digest is fetched only to say which digest it has.
 *
 * @param name Part of the key, so that a new version beside an old digest is noticed.
 */
export async function pinnedFile(
  name: string,
  digest: string | undefined,
  fetch: () => Promise<Content>,
): Promise<string> {
  const place = (key: string): string =>
    path.join(cacheFolder(), "charts", `${key}-${name.replace(/[^\w.+-]/g, "_").slice(-120)}`);
  if (digest === undefined) {
    const { bytes, origin } = await fetch();
    throw new InputError(
      `${origin} is not pinned. If you trust what is there now, add:\n  digest: sha256:${sha256(bytes)}`,
    );
  }
  const file = place(digest);
  const isIntact = async (): Promise<boolean> => {
    const bytes = await bytesIfPresent(file);
    return bytes !== undefined && sha256(bytes) === digest;
  };
  if (await isIntact()) return file;
  await withLock(file, async () => {
    if (await isIntact()) return;
    const content = await fetch();
    checkDigest(content, digest);
    await writePrivateFile(file, content.bytes);
  });
  return file;
}
