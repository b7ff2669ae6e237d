import { createReadStream, existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { readAtMost } from "../../../lib/host/files";
import { InputError } from "../../../lib/model/errors";
import { MANIFEST_LIMITS } from "../../../lib/model/input-limits";
import type { Manifest } from "../../../lib/model/kube-object";
import { objectsIn, parseManifests } from "../../../lib/model/manifests";
import { textOf } from "../../../lib/model/text";
import { isUrl, parseUrl, printable } from "../../../lib/model/urls";
import type { ManifestArgs } from "../model/args";
import { checkDigest, pinnedFile, sha256 } from "./cache";
import { projectPath } from "./fetch";

async function fromUrl(source: string, digest: string | undefined): Promise<Manifest[]> {
  const url = parseUrl(source, ["https", "http"]);
  const origin = printable(url);
  // The whole URL is in the key, because a release's version is usually not in the file's name.
  const file = await pinnedFile(
    `${sha256(origin).slice(0, 12)}-${path.posix.basename(url.pathname)}`,
    digest,
    async () => {
      const { download } = await import("../../../lib/host/download");
      return { bytes: await download(url), origin };
    },
  );
  return parseManifests(textOf(await readFile(file)), origin);
}

async function fromFile(file: string, digest?: string): Promise<Manifest[]> {
  const bytes = await readAtMost(createReadStream(file), MANIFEST_LIMITS.bytes, file);
  if (digest !== undefined) checkDigest({ bytes, origin: file }, digest);
  return parseManifests(textOf(bytes), file);
}

async function fromFolder(folder: string): Promise<Manifest[]> {
  const names = (await readdir(folder)).filter((name) => /\.(ya?ml|json)$/.test(name)).sort();
  if (names.some((name) => name.startsWith("kustomization."))) {
    throw new InputError(
      `${folder} is a kustomization. Save what \`kubectl kustomize\` makes of it, and name that file.`,
    );
  }
  return (await Promise.all(names.map((name) => fromFile(path.join(folder, name))))).flat();
}

async function fromSource(source: string, digest: string | undefined): Promise<Manifest[]> {
  if (isUrl(source)) return fromUrl(source, digest);
  const local = projectPath(source);
  if (!existsSync(local)) throw new InputError(`There is no file or folder ${local}.`);
  if (!(await stat(local)).isDirectory()) return fromFile(local, digest);
  if (digest === undefined) return fromFolder(local);
  throw new InputError(`${local} is a folder, which has no digest. Remove the digest.`);
}

/** The objects of a source, and then those written in place. */
export async function readManifests({
  source,
  digest,
  objects = [],
}: ManifestArgs): Promise<Manifest[]> {
  const read = source === undefined ? [] : await fromSource(source, digest);
  if (source !== undefined && read.length === 0) {
    throw new InputError(
      `${printable(source)} holds no Kubernetes objects. Subfolders are not read.`,
    );
  }
  return [...read, ...objects.flatMap((object, index) => objectsIn(object, `Object ${index + 1}`))];
}
