import { refuseFaults, type Fault } from "../../../lib/model/errors";
import { isRecord } from "../../../lib/model/json";
import type { Release } from "./args";

export interface Placeholders {
  pr?: number;
  /** From a key of a tenant's `namespaces` to the namespace's name. */
  namespaceKeys?: Record<string, string>;
}

const NAME = /^(pr|namespace\.[\w-]+)$/;
/** Not `{{pr}}` or `${pr}`, which belong to templates and shells. */
const PLACEHOLDER = /(?<![{$])\{(?:pr|namespace\.([\w-]+))\}/g;

/** YAML reads a placeholder that has no quotes around it as a mapping with one empty key. */
export function unquotedPlaceholderFaults(value: unknown, path: Fault["path"]): Fault[] {
  if (typeof value !== "object" || value === null) return [];
  const entries: [string, unknown][] = Object.entries(value);
  const [key, inner] = entries[0] ?? [""];
  if (entries.length === 1 && NAME.test(key) && inner === null)
    return [{ path, message: `must be in quotes, as "{${key}}": YAML reads it as a mapping.` }];
  return entries.flatMap(([name, each]) => unquotedPlaceholderFaults(each, [...path, name]));
}

/** The release with `{pr}` and `{namespace.KEY}` replaced. Outside a pull request, `{pr}` is 0. */
export function withPlaceholders(
  release: Release,
  { pr = 0, namespaceKeys = {} }: Placeholders,
): Release {
  const faults: Fault[] = [];
  const namespaces = new Map(Object.entries(namespaceKeys));
  const inText = (text: string, path: Fault["path"]): string =>
    text.replace(PLACEHOLDER, (found, key: string | undefined) => {
      const value = key === undefined ? String(pr) : namespaces.get(key);
      if (value !== undefined) return value;
      const keys = [...namespaces.keys()].join(", ") || "none";
      faults.push({ path, message: `${found} names no namespace. The keys here are: ${keys}.` });
      return found;
    });
  const replaced = (value: unknown, path: Fault["path"]): unknown => {
    if (typeof value === "string") return inText(value, path);
    if (Array.isArray(value)) return value.map((item, index) => replaced(item, [...path, index]));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [
        inText(key, path),
        replaced(inner, [...path, key]),
      ]),
    );
  };
  const args = Object.entries(release.args).map(([key, value]: [string, unknown]) => [
    key,
    key === "values" || key === "omit" ? replaced(value, [key]) : value,
  ]);
  refuseFaults(faults);
  return { ...release, args: Object.fromEntries(args) as object } as Release;
}
