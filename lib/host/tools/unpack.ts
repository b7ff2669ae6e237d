import { createReadStream, createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { entries } from "tar";
import { messageOf, ScalebedError } from "../../model/errors";

/**
 * Writes the regular files of a tar for which `targetOf` names a place, and returns those places.
 * It never makes a link, and refuses an archive with a path that leads out of it.
 *
 * @param origin Where the archive is from, for messages.
 * @param targetOf Gets the parts of a file's path in the archive.
 */
export async function unpack(
  archive: string,
  origin: string,
  targetOf: (parts: string[]) => string | undefined,
): Promise<string[]> {
  const written: string[] = [];
  try {
    for await (const entry of entries(createReadStream(archive), { strict: true })) {
      const parts = entry.path.split("/").filter((part) => part !== "" && part !== ".");
      if (entry.path.startsWith("/") || parts.includes("..")) {
        throw new Error(`the path ${JSON.stringify(entry.path)} leads out of the archive`);
      }
      const target = entry.type === "File" ? targetOf(parts) : undefined;
      if (target === undefined) continue;
      await mkdir(path.dirname(target), { recursive: true });
      const mode = (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644;
      await pipeline(entry.body, createWriteStream(target, { mode }));
      written.push(target);
    }
  } catch (error) {
    throw new ScalebedError(`Cannot unpack ${origin}: ${messageOf(error)}.`);
  }
  return written;
}
