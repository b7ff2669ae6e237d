// Questions about a zod schema, so that sections need no code of their own for what all of them share.
import { z } from "zod";
import { isRecord, valueAt } from "../../lib/model/json";
import type { Path } from "./tree";

export type Schema = z.core.$ZodType;

/** The schema that a wrapper such as `.optional()` or `z.preprocess()` hands its input to. */
function innerOf(schema: Schema): Schema | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === "pipe") return def.in instanceof z.ZodTransform ? def.out : def.in;
  if (def.type === "lazy") return def.getter();
  return "innerType" in def ? def.innerType : undefined;
}

/** The schema and all that it wraps, outermost first. */
export function layersOf(schema: Schema): Schema[] {
  const inner = innerOf(schema);
  return inner ? [schema, ...layersOf(inner)] : [schema];
}

export function coreOf(schema: Schema): Schema {
  return layersOf(schema).at(-1) ?? schema;
}

export function descriptionOf(schema: Schema): string | undefined {
  return layersOf(schema)
    .map((layer) => z.globalRegistry.get(layer)?.description)
    .find(Boolean);
}

export function isOptional(schema: Schema): boolean {
  return z.safeParse(schema, undefined).success;
}

export function takesBlock(core: Schema): boolean {
  return [z.ZodObject, z.ZodRecord, z.ZodDiscriminatedUnion].some((kind) => core instanceof kind);
}

/** The keys of a block with fixed keys. */
export function keysOf(schema: Schema | undefined): Record<string, Schema> {
  const core = schema && coreOf(schema);
  return core instanceof z.ZodObject ? core.shape : {};
}

/** The alternatives of a union, by the word that picks each. */
export function choicesOf(union: z.ZodDiscriminatedUnion): Map<string, Schema> {
  return new Map(
    union.options.flatMap((option) =>
      [...(option._zod.propValues?.[union.def.discriminator] ?? [])]
        .filter((word) => typeof word === "string")
        .map((word) => [word, option] as const),
    ),
  );
}

/** The schema that judges this value: without wrappers, and the alternative that the value picks. */
export function schemaFor(schema: Schema, value: unknown): Schema {
  const core = coreOf(schema);
  if (core instanceof z.ZodDiscriminatedUnion) {
    const word = valueAt(value, core.def.discriminator);
    const choice = typeof word === "string" && choicesOf(core).get(word);
    return choice ? schemaFor(choice, value) : core;
  }
  if (!(core instanceof z.ZodUnion)) return core;
  const [only, another] = core.options.filter((option) =>
    Array.isArray(value)
      ? coreOf(option) instanceof z.ZodArray
      : isRecord(value) && takesBlock(coreOf(option)),
  );
  return only && !another ? schemaFor(only, value) : core;
}

export function childOf(core: Schema, key: string | number): Schema | undefined {
  if (core instanceof z.ZodArray) return core.element;
  if (core instanceof z.ZodRecord) return core.valueType;
  if (!(core instanceof z.ZodObject)) return undefined;
  return Object.hasOwn(core.shape, key) ? keysOf(core)[key] : undefined;
}

export function schemaAt(schema: Schema, value: unknown, [key, ...rest]: Path): Schema | undefined {
  if (key === undefined) return schema;
  const child = childOf(schemaFor(schema, value), key);
  return child && schemaAt(child, valueAt(value, key), rest);
}
