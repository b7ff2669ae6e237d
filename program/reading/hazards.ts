import { ENCRYPTED, LIMITS } from "../../components/core/model/stack";
import type { Fault } from "../../lib/model/errors";
import { childrenOf, type Block, type Path } from "./tree";

export const RESERVED_KEY = "JavaScript reserves the key __proto__. Use another name.";
export const TOO_DEEP = `is nested more than ${LIMITS.nesting} levels deep, which is the limit.`;
export const UNQUOTED_DATE =
  "YAML reads this as a date, and Pulumi then rewrites it. Put it in quotes.";

/** How Pulumi hands over a date that had no quotes. */
const GO_TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)? [+-]\d{4} \S+$/;

/** What makes a value unfit for any schema, even one that takes everything. */
export function structuralFaults(value: unknown, path: Path = []): Fault[] {
  if (path.length > LIMITS.nesting) return [{ path: path.slice(0, 3), message: TOO_DEEP }];
  if (path.at(-1) === "<<")
    return [{ path, message: "Pulumi cannot read this key in quotes. To merge, leave them out." }];
  if (path.at(-1) === "__proto__") return [{ path, message: RESERVED_KEY }];
  return childrenOf(value).flatMap(([key, child]) => structuralFaults(child, [...path, key]));
}

/** Values that are no longer what their writer had. */
export function lostValues(value: unknown, path: Path = []): Fault[] {
  if (value === ENCRYPTED) {
    const message = `${ENCRYPTED} only stands for a secret. Set the real one with pulumi config set --secret --path.`;
    return [{ path, message }];
  }
  if (typeof value === "string" && GO_TIME.test(value)) return [{ path, message: UNQUOTED_DATE }];
  return childrenOf(value).flatMap(([key, child]) => lostValues(child, [...path, key]));
}

/** Refuses config that Pulumi could not hand over. It writes each value as JSON, then all as JSON again. */
export function handOverFaults(config: Block): Fault[] {
  const unfit = structuralFaults(config);
  if (unfit.length > 0) return unfit;
  let bytes = "PULUMI_CONFIG=".length;
  for (const [key, value] of Object.entries(config)) {
    // Go spells each of these three characters as an escape of six.
    const json =
      typeof value === "string" ? value : JSON.stringify(value).replace(/[<>&]/g, "\\u0000");
    bytes += Buffer.byteLength(JSON.stringify([key, json]));
    if (bytes > LIMITS.configBytes) {
      const limit = `${LIMITS.configBytes / 1024} KiB, the most that Pulumi can hand to a program`;
      return [
        {
          path: [key],
          message: `takes the config above ${limit}. Move large values into a chart or a manifest file.`,
        },
      ];
    }
  }
  return [];
}
