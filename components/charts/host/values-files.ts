import { createReadStream } from "node:fs";
import { readAtMost } from "../../../lib/host/files";
import { errorUnder, hasCode, InputError, type Fault } from "../../../lib/model/errors";
import { MANIFEST_LIMITS } from "../../../lib/model/input-limits";
import { isRecord, mergeValues } from "../../../lib/model/json";
import { readDocuments } from "../../../lib/model/kubernetes-yaml";
import { textOf } from "../../../lib/model/text";
import type { ChartArgs } from "../model/args";
import { parseValuePath, withValueAt } from "../model/value-paths";
import { projectPath } from "./fetch";

type Values = Record<string, unknown>;

async function readText(given: string): Promise<string> {
  const file = projectPath(given);
  const bytes = await readAtMost(createReadStream(file), MANIFEST_LIMITS.bytes, file).catch(
    (error: unknown) => {
      if (hasCode(error, "EACCES")) throw new InputError(`You may not read ${file}.`);
      if (!hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) throw error;
      throw new InputError(`There is no file ${file}. Paths start at the folder of Pulumi.yaml.`);
    },
  );
  const text = textOf(bytes);
  if (text.includes("\0") || text.includes("\ufffd"))
    throw new InputError(`${file} is not text. Save it as UTF-8, or encode it with base64.`);
  return text.replaceAll("\r\n", "\n");
}

async function readValuesFile(file: string): Promise<Values[]> {
  const documents = readDocuments(await readText(file), file).filter((each) => each !== null);
  if (documents.every(isRecord)) return documents;
  throw new InputError(`${file} must hold a mapping of Helm values, such as "replicas: 2".`);
}

function under(...path: Fault["path"]): (error: unknown) => never {
  return (error) => {
    throw errorUnder(path, error);
  };
}

/** A chart's values in Helm's order of precedence: `valuesFiles`, then `values`, then `valuesFromFiles`. */
export async function readValues(args: ChartArgs): Promise<Values> {
  const { valuesFiles = [], values = {}, valuesFromFiles = {} } = args;
  const layers = await Promise.all(
    valuesFiles.map((file) => readValuesFile(file).catch(under("valuesFiles"))),
  );
  let merged = [...layers.flat(), values].reduce(mergeValues);
  for (const [key, file] of Object.entries(valuesFromFiles)) {
    const text = await readText(file).catch(under("valuesFromFiles", key));
    merged = withValueAt(merged, parseValuePath(key), text) as Values;
  }
  return merged;
}
