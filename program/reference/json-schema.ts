import { z } from "zod";
import { PREFIX } from "../../components/core/model/stack";
import { literalPattern } from "../../lib/model/text";
import { isOptional, keysOf } from "../reading/schema-shape";
import { defaultOf } from "./rows";

type Json = z.core.JSONSchema.JSONSchema;

const ENCRYPTED: Json = {
  type: "object",
  properties: { secure: { type: "string", description: "Written by pulumi config set --secret." } },
  required: ["secure"],
  additionalProperties: false,
};

/** A JSON Schema of a whole stack file, for editors. It checks keys and types, not rules across keys. */
export function stackJsonSchema(sections: z.ZodObject): Json {
  const strict = z.toJSONSchema(sections, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    // zod leaves these out for values that are cleaned on the way in.
    override({ zodSchema, jsonSchema }) {
      const fallback = defaultOf(zodSchema);
      if (fallback !== undefined) jsonSchema.default = fallback;
      if (!(zodSchema instanceof z.ZodObject)) return;
      const required = Object.entries(keysOf(zodSchema)).filter(([, key]) => !isOptional(key));
      jsonSchema.required = required.map(([name]) => name);
    },
  });
  const properties = Object.entries(strict.properties ?? {}).map(
    ([name, section]) => [PREFIX + name, asTyped(section as Json)] as const,
  );
  return {
    $schema: strict.$schema,
    title: "Scalebed stack file",
    type: "object",
    required: ["config"],
    properties: {
      config: {
        type: "object",
        description: "Pulumi's config. Keys without the scalebed: prefix are left to their owners.",
        properties: Object.fromEntries(properties),
        required: (strict.required ?? []).map((name) => PREFIX + name),
        propertyNames: {
          anyOf: [{ enum: properties.map(([key]) => key) }, { not: { pattern: `^${PREFIX}` } }],
        },
      },
    },
    definitions: { ...(strict.definitions as object | undefined), encrypted: ENCRYPTED },
  };
}

function anyCase(words: unknown[]): Json {
  const spell = (word: unknown): string =>
    literalPattern(String(word)).replace(
      /[a-z]/gi,
      (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`,
    );
  return { type: "string", pattern: `^(${words.map(spell).join("|")})$` };
}

/** The other spellings of a single value that Scalebed accepts, so that an editor does too. */
function spellingsOf(schema: Json): Json[] {
  const words = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  if (words.length > 0) return [anyCase(words)];
  if (schema.type === "boolean") return [anyCase(["true", "false", "yes", "no", "on", "off"])];
  if (schema.type === "integer") return [{ type: "string", pattern: String.raw`^[-+]?\d+$` }];
  if (schema.type !== "string") return [];
  return [{ type: "number" }, { type: "boolean" }, { $ref: "#/definitions/encrypted" }];
}

/** Widens a schema to what people type: other spellings, and keys that are left empty. */
function asTyped(schema: Json, mayBeEmpty = true): Json {
  const { description, default: fallback, propertyNames, required = [], ...rest } = schema;
  const { properties, additionalProperties, items, oneOf, anyOf = oneOf } = rest;
  if (required.length > 0) rest.required = required;
  if (properties) {
    rest.properties = Object.fromEntries(
      Object.entries(properties).map(([key, value]) => [
        key,
        asTyped(value as Json, !required.includes(key)),
      ]),
    );
  }
  if (typeof additionalProperties === "object")
    rest.additionalProperties = asTyped(additionalProperties);
  if (items) rest.items = asTyped(items as Json, false);
  const proper = anyOf?.map((option) => asTyped(option, false)) ?? [rest];
  const empty: Json[] = mayBeEmpty && rest.type && required.length === 0 ? [{ type: "null" }] : [];
  const forms = [...proper, ...spellingsOf(rest), ...empty];
  return { description, default: fallback, ...(forms.length === 1 ? forms[0] : { anyOf: forms }) };
}
