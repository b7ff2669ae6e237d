// Fills in and checks tools/pins.json by downloading everything, which is several gigabytes:
// npm run pin -- [--replace] [--platform OS-ARCH] [NAME | NAME@VERSION]...
import { writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import pinning from "../dist/lib/host/tools/pinning.js";
import pins from "../dist/lib/host/tools/pins.js";
import platforms from "../dist/lib/host/tools/platform.js";
import sources from "../dist/lib/host/tools/sources.js";

function chosenDownloads(names, platform) {
  const all = pinning.allDownloads(platform && [platforms.parsePlatform(platform)]);
  const matches = (download, name) =>
    [download.name, `${download.name}@${download.version}`].includes(name);
  const unknown = names.find((name) => !all.some((download) => matches(download, name)));
  if (unknown) throw new Error(`Nothing is downloaded by the name ${unknown}.`);
  return all.filter((each) => names.length === 0 || names.some((name) => matches(each, name)));
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { replace: { type: "boolean" }, platform: { type: "string" } },
    allowPositionals: true,
  });
  const downloads = chosenDownloads(positionals, values.platform);
  const { digests, faults } = await pinning.measurePins(downloads, values);
  const before = pins.PINS.digests;
  for (const [address, digest] of Object.entries(digests)) {
    if (digest !== before[address])
      console.log(`${before[address] ? "changed" : "added"} ${address}`);
  }
  // The pins of versions that are no longer used are dropped.
  const addresses = pinning.allDownloads().map(sources.addressOf).sort();
  const after = addresses.map((address) => [address, digests[address] ?? before[address]]);
  writeFileSync(
    path.join(import.meta.dirname, "pins.json"),
    `${JSON.stringify({ ...pins.PINS, digests: Object.fromEntries(after) }, undefined, 2)}\n`,
  );
  if (faults.length > 0) {
    throw new Error(`${faults.length} of ${downloads.length} failed:\n${faults.join("\n")}`);
  }
}

await main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
