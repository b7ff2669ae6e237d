// What a chart's files tell that its rendering does not. `chart` is a folder or an archive.
import { createHash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { TemplateFeatures } from "../model/plan";

const ARCHIVE = /^$|(^|\/)charts\/[^/]+\.tgz$/;
const TEMPLATE = /(^|\/)templates\//;

/** The wanted files that are not hidden, in order. An archive is one file, whose name is empty. */
async function* filesOf(
  chart: string,
  isWanted: (name: string) => boolean = () => true,
): AsyncGenerator<[name: string, bytes: Buffer]> {
  const isFolder = (await stat(chart)).isDirectory();
  const names = isFolder ? await readdir(chart, { recursive: true }) : [""];
  for (const name of names.filter(isWanted).sort()) {
    const file = path.join(chart, name);
    if (!/(^|\/)\./.test(name) && (await stat(file)).isFile()) yield [name, await readFile(file)];
  }
}

/** Changes with the values, and with any file of the chart. */
export async function digestOfInputs(chart: string, values: object): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(values));
  for await (const [name, bytes] of filesOf(chart)) hash.update(name).update(bytes);
  return hash.digest("hex");
}

/** Call it once Helm has accepted the chart, and with that the size of its archives. */
export async function templateFeatures(chart: string): Promise<TemplateFeatures> {
  const texts: string[] = [];
  const holdsTemplates = (name: string): boolean => ARCHIVE.test(name) || TEMPLATE.test(name);
  for await (const [name, bytes] of filesOf(chart, holdsTemplates)) {
    // A tar file holds its members' text as it is, so it can be searched without unpacking.
    texts.push((ARCHIVE.test(name) ? await promisify(gunzip)(bytes) : bytes).toString("latin1"));
  }
  const mention = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  return {
    callsLookup: mention(/(\{\{-?|[(=|]|\b(if|with|range))\s*lookup\s+["$.(`]/),
    tellsUpgrades: mention(/\.Release\.Is(Upgrade|Install)\b/),
    readsRevision: mention(/\.Release\.Revision\b/),
  };
}
