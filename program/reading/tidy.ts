import { z } from "zod";
import { ENCRYPTED } from "../../components/core/model/stack";
import { isRecord } from "../../lib/model/json";
import {
  childOf,
  choicesOf,
  coreOf,
  isOptional,
  layersOf,
  schemaFor,
  takesBlock,
  type Schema,
} from "./schema-shape";
import { isEncrypted } from "./secrets";
import type { Block } from "./tree";

/**
 * A copy of the value in which, at any depth, a key that was left empty means what its writer meant,
 * the word that picks an alternative has its proper case, and `ENCRYPTED` stands for what is encrypted.
 */
export function tidy(schema: Schema | undefined, value: unknown): unknown {
  if (isEncrypted(value)) return ENCRYPTED;
  const list = schema && asList(schema, value);
  if (list) return tidy(schema, list);
  const given = schema && isRecord(value) ? withProperChoice(coreOf(schema), value) : value;
  const core = schema && schemaFor(schema, given);
  if (Array.isArray(given)) return given.map((item) => tidy(core && childOf(core, 0), item));
  if (!isRecord(given)) return given;
  const entries = Object.entries(given).map(([key, child]) => {
    const childSchema = core && childOf(core, key);
    const meant = childSchema ? whenEmpty(childSchema, child, core instanceof z.ZodRecord) : child;
    return [key, tidy(childSchema, meant)] as const;
  });
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}

/** Where a schema makes a list of a lone item, its issues point into that list, so make it here. */
function asList(schema: Schema, value: unknown): unknown[] | undefined {
  if (value === undefined || Array.isArray(value) || !(coreOf(schema) instanceof z.ZodArray))
    return undefined;
  const step = layersOf(schema).find((layer) => layer instanceof z.ZodPreprocess);
  const made: unknown = step && z.safeParse(step.in, value).data;
  return Array.isArray(made) ? made : undefined;
}

function withProperChoice(core: Schema, block: Block): Block {
  if (!(core instanceof z.ZodDiscriminatedUnion)) return block;
  const key = core.def.discriminator;
  const given = block[key];
  if (typeof given !== "string") return block;
  const word = [...choicesOf(core).keys()].find(
    (choice) => choice.toLowerCase() === given.trim().toLowerCase(),
  );
  return { ...block, [key]: word ?? given };
}

function whenEmpty(schema: Schema, value: unknown, isNamedByUser: boolean): unknown {
  if (value !== null && value !== "") return value;
  const core = coreOf(schema);
  // In a chart's values, null has a meaning of its own: it removes the chart's default.
  if (core instanceof z.ZodUnknown || core instanceof z.ZodAny) return value;
  if (core instanceof z.ZodArray) return isOptional(schema) ? undefined : [];
  if (core instanceof z.ZodRecord) return isOptional(schema) ? undefined : {};
  if (takesBlock(core)) return {};
  return isNamedByUser || value === "" ? "" : undefined;
}
