// Which differences between a declared object and the live one are drift.
import { isRecord } from "../../../lib/model/json";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";
import { annotationPath, pathText, Steering } from "./edits";
import { fieldsOf } from "./fields";
import { Mark } from "./marks";

/** Pulumi's diffs do not always quote a key where its options must. */
const unquoted = (path: string): string =>
  `${path.replace(/\["?|"?\]\.?/g, ".").replace(/\.$/, "")}.`;

/** What we write to steer an update, and what an upgrade of Scalebed changes. */
const BOOKKEEPING = [
  ...[...Object.values(Steering), Mark.origin].map(annotationPath),
  ["metadata", "labels", Mark.format],
];

/** Of the fields in which Pulumi sees a difference, those that are neither ours nor a controller's to set. */
export function driftedFields(
  fields: readonly string[],
  declared: Manifest,
  live: KubeObject,
): string[] {
  const taken = fieldsOf(declared, live).flatMap(({ setBy, path }) =>
    setBy === "controller" ? [path] : [],
  );
  const excused = [...BOOKKEEPING, ...taken].map((path) => unquoted(pathText(path)));
  return fields.filter((field) => !excused.some((start) => unquoted(field).startsWith(start)));
}

/** Lists that have one owner. Controllers add to others, such as a pod's containers, by right. */
function isAtomic(path: string, items: unknown[]): boolean {
  return /(^|\.)(rules|subjects)$/.test(path) || items.every((item) => typeof item === "string");
}

function grownBelow(path: string, declared: unknown, live: unknown): string[] {
  if (Array.isArray(declared) && Array.isArray(live)) {
    if (live.length > declared.length && isAtomic(path, live)) return [path];
    return declared.flatMap((item, index) => grownBelow(`${path}[${index}]`, item, live[index]));
  }
  if (!isRecord(declared) || !isRecord(live)) return [];
  return Object.entries(declared).flatMap(([key, inner]) =>
    grownBelow(path ? `${path}.${key}` : key, inner, live[key]),
  );
}

/**
 * The paths of lists that got more items, such as a role's rules or a container's arguments. Pulumi's
 * provider compares only as many items as were declared, so it sees no change in them.
 */
export function grownLists(declared: Record<string, unknown>, live: unknown): string[] {
  if (declared.aggregationRule !== undefined) return [];
  return grownBelow("", { ...declared, metadata: undefined, status: undefined }, live);
}
