// Plain data as YAML and JSON give it, and paths into it.
import type { Fault } from "../../lib/model/errors";
import { isRecord, valueAt } from "../../lib/model/json";

export type Path = Fault["path"];
export type Block = Record<string, unknown>;

/** The keys and values of a block, or the positions and items of a list. */
export function childrenOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...(value as unknown[]).entries()];
  return isRecord(value) ? Object.entries(value) : [];
}

/** Replaces a value in a block or list that exists. */
export function setAt(root: unknown, path: Path, value: unknown): void {
  const parent = valueAt(root, ...path.slice(0, -1));
  const key = path.at(-1);
  if (typeof parent !== "object" || parent === null || key === undefined) return;
  if (value === undefined) Reflect.deleteProperty(parent, key);
  else Reflect.set(parent, key, value);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, i) => String(key) === String(path[i]));
}

/** Whether one path is the other, or lies inside it. */
export function overlap(a: Path, b: Path): boolean {
  return startsWith(a, b) || startsWith(b, a);
}

/** A path as a key for a Map. */
export function pathId(path: Path): string {
  return JSON.stringify(path.map(String));
}
