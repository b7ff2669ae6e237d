import type { LoadedImages } from "../../components/core/platform";
import { InputError } from "../../lib/model/errors";
import { PLATFORMS } from "../../program/platforms";

export async function load(
  stack: string,
  images: readonly string[],
): Promise<LoadedImages & { stack: string }> {
  for (const platform of Object.values(PLATFORMS)) {
    const loaded = await platform.loadImages?.(stack, images);
    if (loaded) return { stack, ...loaded };
  }
  throw new InputError(
    `${stack} has no cluster on this machine whose nodes take images. Bring it up first, or push the image to a registry.`,
  );
}
