// The top of a stack file, which is Pulumi's: `config` and a few keys beside it.
import { PREFIX } from "../../components/core/model/stack";
import type { Fault } from "../../lib/model/errors";
import { isRecord } from "../../lib/model/json";
import { decoded, fullKey, isSectionName } from "./config-keys";
import type { Block } from "./tree";
import { closestWord, didYouMean, show } from "./wording";

const PULUMI_KEYS = ["config", "encryptionsalt", "encryptedkey", "secretsprovider", "environment"];

const SMALLEST_FILE = `config: { ${PREFIX}cluster: { platform: local } }`;

/** Paths of faults and warnings start at the top of the file. */
export interface Layout {
  /** By full key, such as `scalebed:cluster`. */
  config: Block;
  /** Pulumi's keys beside `config`. */
  settings: Block;
  /** Where the file has each full key. */
  places: Map<string, string[]>;
  faults: Fault[];
  warnings: Fault[];
}

export function readLayout(root: unknown, project: string): Layout {
  const layout: Layout = { config: {}, settings: {}, places: new Map(), faults: [], warnings: [] };
  const refuse = (path: string[], message: string): number => layout.faults.push({ path, message });

  function entriesOf(block: unknown, path: string[]): [string, unknown][] {
    if (isRecord(block)) return Object.entries(block);
    const given = typeof block === "string" ? "text" : show(block);
    if (block !== null)
      refuse(path, `got ${given}, but it must be a block of keys, as in ${SMALLEST_FILE}`);
    return [];
  }

  function take(key: string, value: unknown, place: string[]): void {
    const earlier = layout.places.get(key)?.at(-1);
    if (earlier !== undefined) refuse(place, `is the same key as ${show(earlier)}. Keep one.`);
    layout.places.set(key, place);
    layout.config[key] = key.startsWith(PREFIX) ? decoded(value) : value;
  }

  // What is misplaced is still taken, so that the faults inside it are found in the same run.
  for (const [key, value] of entriesOf(root, [])) {
    const meant = closestWord(key, PULUMI_KEYS);
    const isLostConfig = meant === "config" && isRecord(root) && !("config" in root);
    if (key === "config" || isLostConfig) {
      if (isLostConfig) refuse([key], `is not a known key.${didYouMean(meant)}`);
      for (const [name, child] of entriesOf(value, [key]))
        take(fullKey(name, project), child, [key, name]);
    } else if (PULUMI_KEYS.includes(key)) {
      layout.settings[key] = value;
    } else if (key.startsWith(PREFIX) || isSectionName(key)) {
      const proper = key.startsWith(PREFIX) ? key : PREFIX + key;
      refuse(
        [key],
        `is outside config:, where Pulumi ignores it. Indent it under a line config:, as ${proper}.`,
      );
      take(proper, value, [key]);
    } else if (!/^(x-|\.)/.test(key)) {
      const advice = didYouMean(meant) || " If it only holds anchors, start its name with x-.";
      layout.warnings.push({
        path: [key],
        message: `is outside config:, where Pulumi ignores it.${advice}`,
      });
    }
  }
  return layout;
}
