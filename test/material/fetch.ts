import path from "node:path";
import pMap from "p-map";
import { bytesIfPresent, checkDigest, sha256 } from "../../components/charts/host/cache";
import { download } from "../../lib/host/download";
import { writePrivateFile } from "../../lib/host/files";
import type { Pin } from ".";

/** Downloads those of the files that the folder lacks, or has with other content. */
export async function fetchPinned(pins: Record<string, Pin>, folder: string): Promise<void> {
  const fetchOne = async ([name, pin]: [string, Pin]) => {
    const file = path.join(folder, name);
    if (sha256((await bytesIfPresent(file)) ?? "") === pin.sha256) return;
    const bytes = await download(new URL(pin.url));
    checkDigest({ bytes, origin: pin.url }, pin.sha256);
    await writePrivateFile(file, bytes);
  };
  await pMap(Object.entries(pins), fetchOne, { concurrency: 8 });
}
