// Writes the reference page and the editors' JSON Schema from the zod schema: `npm run generate`.
import { writeFileSync } from "node:fs";
import path from "node:path";
import reference from "../dist/program/reference/index.js";

const root = path.dirname(import.meta.dirname);
for (const [file, content] of Object.entries(reference.generatedFiles())) {
  writeFileSync(path.join(root, file), content);
  console.log(`Wrote ${file}`);
}
