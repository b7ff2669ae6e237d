// Takes one file out of a container image, with no container engine.
import { rm } from "node:fs/promises";
import path from "node:path";
import { ScalebedError } from "../../model/errors";
import { itemsOf, valueAt } from "../../model/json";
import { authorizedFor, jsonIn } from "../registry";
import { algorithmOf, digestOf, isDigest, refuseMismatch } from "./digests";
import type { Meter } from "./progress";
import { UnavailableError, type ImageFile } from "./sources";
import { mirror, readSmallFile, save } from "./transfer";
import { unpack } from "./unpack";

const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

function digestIn(descriptor: unknown, image: string): string {
  const digest = valueAt(descriptor, "digest");
  if (isDigest(digest)) return digest;
  throw new ScalebedError(`${image} is not a valid image: a part of it has no digest.`);
}

function entryFor(index: unknown, { image, platform }: ImageFile): unknown {
  const entry = itemsOf(valueAt(index, "manifests")).find((each) => {
    const parts = ["os", "architecture"].map((key) => valueAt(each, "platform", key));
    return parts.join("-") === platform;
  });
  if (entry === undefined) throw new UnavailableError(`${image} is not published for ${platform}.`);
  return entry;
}

/**
 * Puts the file into `bin` of the folder, and returns the image's digest. With no `pin`, the registry
 * says which digest the tag has, and everything below that is checked.
 */
export async function pullFile(
  source: ImageFile,
  folder: string,
  pin: string | undefined,
  meter: Meter,
): Promise<string> {
  const { image, file, name } = source;
  const [, host = "", repository = "", tag = ""] = /^([^/]+)\/(.+):([^:]+)$/.exec(image) ?? [];
  const registry = mirror() ?? new URL(`https://${host}`);
  const urlOf = (rest: string): URL => new URL(`v2/${repository}/${rest}`, registry);
  const authorized = authorizedFor(new URL(`/${repository}`, registry));
  const manifestAt = async (digest: string | undefined): Promise<[unknown, string]> => {
    const body = await authorized((authorization) =>
      readSmallFile(urlOf(`manifests/${digest ?? tag}`), { authorization, accept: MANIFEST_TYPES }),
    );
    const actual = digestOf(body, algorithmOf(digest));
    refuseMismatch(`A manifest of ${image}`, digest, actual);
    return [jsonIn(body), actual];
  };

  const [top, digest] = await manifestAt(pin);
  const isIndex = valueAt(top, "layers") === undefined;
  const [manifest] = isIndex ? await manifestAt(digestIn(entryFor(top, source), image)) : [top];
  const [layerFile, target] = [path.join(folder, "layer"), path.join(folder, "bin", name)];
  // A later layer hides an earlier one, and these images add their binary last.
  for (const layer of itemsOf(valueAt(manifest, "layers")).toReversed()) {
    const expected = digestIn(layer, image);
    await authorized((authorization) =>
      save(urlOf(`blobs/${expected}`), layerFile, { authorization, expected, meter }),
    );
    const found = await unpack(layerFile, image, (parts) =>
      parts.join("/") === file ? target : undefined,
    );
    await rm(layerFile);
    if (found.length > 0) return digest;
  }
  throw new ScalebedError(`${image} has no file /${file}.`);
}
