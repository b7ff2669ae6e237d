import { stackSchema } from "../schema";
import { stackJsonSchema } from "./json-schema";
import { referencePage } from "./page";

/** The files that are made from the schema, by their path in the package. */
export function generatedFiles(): Record<string, string> {
  return {
    "docs/reference.md": referencePage(stackSchema),
    "stack.schema.json": `${JSON.stringify(stackJsonSchema(stackSchema), undefined, 2)}\n`,
  };
}
