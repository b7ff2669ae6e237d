// Which keys of Pulumi's config are ours. A file and a running program both go through here.
import { distance } from "fastest-levenshtein";
import { PREFIX } from "../../components/core/model/stack";
import type { Fault } from "../../lib/model/errors";
import { stackSchema } from "../schema";
import type { Block } from "./tree";
import { didYouMean } from "./wording";

export const NAMESPACE = "scalebed";

export function isSectionName(name: string): boolean {
  return Object.hasOwn(stackSchema.shape, name);
}

/** A key as Pulumi stores it: in the project's namespace unless it names one. */
export function fullKey(key: string, project: string): string {
  return key.includes(":") ? key.replace(/^([^:]+):config:/, "$1:") : `${project}:${key}`;
}

/** Pulumi hands a program a block and a text that spells one in JSON alike. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export interface OurConfig {
  /** The `scalebed:` keys, without that prefix. */
  sections: Block;
  faults: Fault[];
  warnings: Fault[];
}

/** Picks our sections from config with full keys, and notices those that were meant to be ours. */
export function ourConfig(config: Block, project: string): OurConfig {
  const sections: [string, unknown][] = [];
  const faults: Fault[] = [];
  const warnings: Fault[] = [];
  for (const [key, value] of Object.entries(config)) {
    const [namespace = "", name = "", ...extra] = key.split(":");
    const refuse = (message: string): number => faults.push({ path: [key], message });
    if (extra.length > 0) {
      refuse("has too many colons. Write namespace:name, and indent further keys under it.");
    } else if (name === NAMESPACE && namespace === project) {
      refuse(`is not a block. Make the prefix part of each key, as in ${PREFIX}cluster.`);
    } else if (namespace === NAMESPACE) {
      // Pulumi turns a section that was left empty into empty text.
      sections.push([name, value === "" ? null : decoded(value)]);
    } else if (namespace !== project && distance(namespace.toLowerCase(), NAMESPACE) <= 2) {
      refuse(`is not a known key.${didYouMean(PREFIX + name)}`);
      if (isSectionName(name) && !(PREFIX + name in config)) sections.push([name, decoded(value)]);
    } else if (namespace === project && isSectionName(name) && !(PREFIX + name in config)) {
      // A program may have a key of its own by this name, but no stack works without a cluster.
      const message = `belongs to the project ${project}, so Scalebed does not read it.${didYouMean(PREFIX + name)}`;
      (name === "cluster" ? faults : warnings).push({ path: [key], message });
      if (name === "cluster") sections.push([name, decoded(value)]);
    }
  }
  return { sections: Object.fromEntries(sections), faults, warnings };
}
