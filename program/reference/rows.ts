// The keys of a section as the rows of a table.
import { z } from "zod";
import { valueKinds } from "../../components/core/schema";
import {
  choicesOf,
  coreOf,
  descriptionOf,
  isOptional,
  keysOf,
  layersOf,
  type Schema,
} from "../reading/schema-shape";

export interface Row {
  /** Such as `pools.<name>.max`. Empty for the section itself. */
  key: string;
  allowed: string;
  /** `required`, a value in JSON, or empty. */
  fallback: string;
  description: string;
  /** The alternatives that have this key, when not all do. */
  only: string[];
}

/** The default, unless it is an empty block or list. */
export function defaultOf(schema: Schema): unknown {
  const wrapper = layersOf(schema).find(
    (layer) => layer instanceof z.ZodDefault || layer instanceof z.ZodPrefault,
  );
  const value: unknown = wrapper?.def.defaultValue;
  return ["{}", "[]"].includes(JSON.stringify(value)) ? undefined : value;
}

const code = (word: unknown): string => `\`${String(word)}\``;

function allowedBy(schema: Schema): string {
  const kind = layersOf(schema)
    .map((layer) => valueKinds.get(layer))
    .find(Boolean);
  if (kind) return kind.allowed;
  const core = coreOf(schema);
  if (core instanceof z.ZodEnum) return core.options.map(code).join(", ");
  if (core instanceof z.ZodLiteral) return [...core.values].map(code).join(", ");
  if (core instanceof z.ZodArray) return `a list, each ${allowedBy(core.element)}`;
  if (core instanceof z.ZodRecord) {
    const isFree = coreOf(core.valueType) instanceof z.ZodUnknown;
    return isFree ? "any keys and values" : `names, each with ${allowedBy(core.valueType)}`;
  }
  if (core instanceof z.ZodObject || core instanceof z.ZodDiscriminatedUnion) return "a block";
  if (core instanceof z.ZodUnion) return core.options.map(allowedBy).join("; or ");
  const names: Record<string, string> = {
    boolean: "`true` or `false`",
    string: "text",
    number: "a number",
  };
  return names[core._zod.def.type] ?? "any value";
}

/** @param named Blocks that are described elsewhere, with the name to refer to each by. */
export function rowsOf(schema: Schema, named: ReadonlyMap<Schema, string>, key = ""): Row[] {
  const fallback = defaultOf(schema);
  const name = key === "" ? undefined : named.get(coreOf(schema));
  const row = {
    key,
    allowed: name ? `the keys of ${code(name)}` : allowedBy(schema),
    fallback:
      fallback !== undefined
        ? code(JSON.stringify(fallback))
        : isOptional(schema)
          ? ""
          : "required",
    description: descriptionOf(schema) ?? "",
    only: [],
  };
  return name ? [row] : [row, ...rowsInside(schema, named, key)];
}

function rowsInside(schema: Schema, named: ReadonlyMap<Schema, string>, key: string): Row[] {
  const core = coreOf(schema);
  const under = (name: string): string => (key === "" ? name : `${key}.${name}`);
  if (core instanceof z.ZodArray) return rowsInside(core.element, named, `${key}[]`);
  if (core instanceof z.ZodRecord) {
    const isNamed = named.has(coreOf(core.valueType));
    return (isNamed ? rowsOf : rowsInside)(core.valueType, named, under("<name>"));
  }
  if (core instanceof z.ZodDiscriminatedUnion) return rowsOfChoices(core, named, key);
  if (core instanceof z.ZodUnion)
    return core.options.flatMap((option) => rowsInside(option, named, key));
  return Object.entries(keysOf(core)).flatMap(([name, child]) => rowsOf(child, named, under(name)));
}

/** One row for a key that several alternatives share, and rows of the same key side by side. */
function rowsOfChoices(
  union: z.ZodDiscriminatedUnion,
  named: ReadonlyMap<Schema, string>,
  key: string,
): Row[] {
  const choices = choicesOf(union);
  const merged = new Map<string, Row>();
  for (const [word, choice] of choices) {
    for (const row of rowsInside(choice, named, key)) {
      const id = JSON.stringify(row);
      merged.set(id, { ...row, only: [...(merged.get(id)?.only ?? []), word] });
    }
  }
  const rows = [...merged.values()].map((row) => {
    const isChoice = row.key === [key, union.def.discriminator].filter(Boolean).join(".");
    return isChoice || row.only.length === choices.size ? { ...row, only: [] } : row;
  });
  return grouped(rows, 0);
}

/** Keeps the order of first mention, with each key's own keys right under it. */
function grouped(rows: Row[], depth: number): Row[] {
  const groups = Map.groupBy(rows, ({ key }) => key.split(/\.|(?=\[)/)[depth]);
  return [...groups].flatMap(([step, group]) =>
    step === undefined ? group : grouped(group, depth + 1),
  );
}
