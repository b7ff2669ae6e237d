import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { ScalebedError } from "../../model/errors";
import { itemsOf, valueAt } from "../../model/json";
import { jsonIn } from "../registry";

export function isDigest(text: unknown): text is string {
  return typeof text === "string" && /^(sha256:[\da-f]{64}|sha512:[\da-f]{128})$/.test(text);
}

export function algorithmOf(digest: string | undefined): string {
  return digest?.split(":")[0] ?? "sha256";
}

export function digestOf(bytes: Buffer | string, algorithm = "sha256"): string {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest("hex")}`;
}

/** A digest of the names and contents of all the files below a folder. */
export async function digestOfFolder(folder: string): Promise<string> {
  const lines: string[] = [];
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = path.join(entry.parentPath, entry.name);
    lines.push(`${path.relative(folder, file)} ${digestOf(await readFile(file))}\n`);
  }
  return digestOf(lines.sort().join(""));
}

export function refuseMismatch(what: string, expected: string | undefined, actual: string): void {
  if (expected === undefined || expected === actual) return;
  throw new ScalebedError(
    `${what} has the wrong checksum, and was not installed.\n  expected ${expected}\n  received ${actual}\n` +
      "It was damaged or changed on its way. Check the mirror or proxy that it came through.",
  );
}

/** A file's digest in the output of `sha256sum`, in a file with just a hash, or in GitHub's release record. */
export function digestListedIn(listing: Buffer, file: string): string | undefined {
  const assets = itemsOf(valueAt(jsonIn(listing), "assets"));
  const asset = assets.find((each) => valueAt(each, "name") === file);
  const hashes = new TextDecoder()
    .decode(listing)
    .split("\n")
    .map((line) => line.trim().split(/\s+\*?/))
    .filter(([, name = file]) => path.posix.basename(name) === file)
    .map(([hash = ""]) => `sha256:${hash.toLowerCase()}`);
  return [valueAt(asset, "digest"), ...hashes].find(isDigest);
}
