// Several keys take the same block, as charts do in a stack, a tenant and a worker. It is listed once.
import { stepsOf, type Row } from "./rows";

export const isInside = (key: string, outer: string): boolean =>
  key.startsWith(`${outer}.`) || key.startsWith(`${outer}[`);

/** Drops the keys of each block that repeats a shallower or earlier one, and refers to that instead. */
export function withoutRepeats(rows: readonly Row[]): Row[] {
  const innerRows = (outer: string): Row[] =>
    rows.flatMap((row) =>
      isInside(row.key, outer) ? { ...row, key: row.key.slice(outer.length) } : [],
    );
  const blocks = rows
    .filter(({ key }) => innerRows(key).length > 0)
    .sort((a, b) => stepsOf(a.key).length - stepsOf(b.key).length);
  const alike = Map.groupBy(blocks, ({ key, allowed }) =>
    JSON.stringify([allowed, innerRows(key)]),
  );
  const originals = new Map<string, string>();
  for (const [first, ...others] of alike.values()) {
    for (const { key } of others) if (first && key !== first.key) originals.set(key, first.key);
  }
  return rows
    .filter(({ key }) => ![...originals.keys()].some((repeat) => isInside(key, repeat)))
    .map((row) => {
      const original = originals.get(row.key);
      return original ? { ...row, allowed: `as \`${original}\`` } : row;
    });
}

const parentOf = (key: string): string => key.slice(0, key.lastIndexOf("."));

/**
 * Blocks may also have only some keys in common, as charts and manifests do. The later block then
 * names those keys in one row.
 */
export function withoutSharedKeys(rows: readonly Row[]): Row[] {
  const nameOf = ({ key }: Row): string => key.slice(parentOf(key).length);
  const originals = Map.groupBy(rows, (row) => JSON.stringify({ ...row, key: nameOf(row) }));
  const repeats = [...originals.values()].flatMap(([first, ...others]) =>
    others.map((row) => ({ row, original: parentOf(first?.key ?? "") })),
  );
  const shared = Map.groupBy(repeats, ({ row, original }) => `${parentOf(row.key)} ${original}`);
  const groups = [...shared.values()].filter((group) => group.length > 1);
  return rows.flatMap((row) => {
    const [first, ...others] = groups.find((all) => all.some((each) => each.row === row)) ?? [];
    if (!first) return row;
    if (first.row !== row) return [];
    const key = [row.key, ...others.map((each) => nameOf(each.row))].join("`, `");
    return { ...row, key, allowed: `as in \`${first.original}\``, fallback: "", description: "" };
  });
}
