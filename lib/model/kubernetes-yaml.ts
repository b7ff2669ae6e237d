import {
  boolYaml11Tag,
  defineScalarTag,
  dump,
  DUMP_SCHEMA,
  FAILSAFE_SCHEMA,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  nullYaml11Tag,
  YAMLException,
  type ScalarTagDefinition,
} from "js-yaml";
import { InputError } from "./errors";
import { MANIFEST_LIMITS, tooLarge } from "./input-limits";

/** About what a value takes besides its text, with its indentation and marks. */
const BYTES_OF_A_VALUE = 8;
/** An unclosed quote would otherwise have every later line repaired in turn. */
const MAX_REPAIRS = 500;

function readInteger(digits: string): number | undefined {
  const [, sign, body] = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|\d+)$/i.exec(digits) ?? [];
  if (body === undefined) return undefined;
  const size = Number(body.replace(/^0(?=[0-7]+$)/, "0o"));
  return sign === "-" && size !== 0 ? -size : size;
}

function readFloat(digits: string): number | undefined {
  const value = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

function numberTag(name: string, read: typeof readFloat): ScalarTagDefinition<number> {
  return defineScalarTag(`tag:yaml.org,2002:${name}`, {
    implicit: true,
    implicitFirstChars: "+-.0123456789".split(""),
    resolve: (source) => read(source.replaceAll("_", "")) ?? NOT_RESOLVED,
    identify: () => false,
  });
}

/** Kubernetes reads YAML 1.1 (`yes`, `0644`, `<<`), but leaves dates and `12:30` as text. */
const KUBERNETES_YAML = FAILSAFE_SCHEMA.withTags(
  nullYaml11Tag,
  boolYaml11Tag,
  numberTag("int", readInteger),
  numberTag("float", readFloat),
  mergeTag,
);

/** Kubernetes takes more spellings for numbers than YAML does, such as `1_0e3` and `0X1f`. */
const LOOKS_LIKE_A_NUMBER = numberTag(
  "number",
  (digits) => readInteger(digits) ?? readFloat(digits),
);

/**
 * Kubernetes lets quoted text and `[...]` go on in a line that is indented less than YAML asks, and
 * Flagger's CRDs do. Leading space means nothing there, so such a line is indented and read again.
 */
function loadLeniently(text: string, repairs = 0): unknown[] {
  try {
    // `json` lets a repeated key win, as Helm does. Many charts repeat a label.
    return loadAll(text, {
      schema: KUBERNETES_YAML,
      json: true,
      maxDepth: MANIFEST_LIMITS.nesting,
    });
  } catch (error) {
    const isShallow = error instanceof YAMLException && error.reason === "deficient indentation";
    if (!isShallow || !error.mark || repairs >= MAX_REPAIRS) throw error;
    const start = text.lastIndexOf("\n", error.mark.position - 1) + 1;
    return loadLeniently(text.slice(0, start) + " ".repeat(200) + text.slice(start), repairs + 1);
  }
}

/** A value's size with its aliases written out, found without doing so. A circle has no end. */
function expandedSize(value: unknown, sizes = new Map<object, number>()): number {
  if (typeof value === "string") return BYTES_OF_A_VALUE + value.length;
  if (typeof value !== "object" || value === null) return BYTES_OF_A_VALUE;
  let size = sizes.get(value);
  if (size !== undefined) return size;
  sizes.set(value, Infinity);
  size = BYTES_OF_A_VALUE;
  for (const [key, child] of Object.entries(value)) size += key.length + expandedSize(child, sizes);
  sizes.set(value, size);
  return size;
}

/** The documents in the text, as plain JSON. `origin` is how messages name the text. */
export function readDocuments(text: string, origin: string): unknown[] {
  if (text.length > MANIFEST_LIMITS.bytes) throw tooLarge(origin, MANIFEST_LIMITS.bytes);
  // One at a time, so that a repair reads only its own document again.
  const pieces = text.split(/(?=^---(?:\s|$))(?<!^%.*[\r\n]+)/m);
  const documents = pieces.flatMap((piece, index) => {
    try {
      return loadLeniently(piece);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const firstLine = pieces.slice(0, index).join("").split("\n").length;
      const line = error.mark ? ` at line ${firstLine + error.mark.line}` : "";
      // The parser's own message quotes the text, which may be a Secret.
      throw new InputError(`${origin} is not valid YAML${line}: ${error.reason}.`);
    }
  });
  try {
    // Aliases become copies, so that editing one place never edits another.
    if (expandedSize(documents) <= MANIFEST_LIMITS.bytes)
      return JSON.parse(JSON.stringify(documents)) as unknown[];
  } catch (error) {
    // A chain of aliases can nest deeper than the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  throw tooLarge(`${origin}, with its YAML aliases written out,`, MANIFEST_LIMITS.bytes);
}

/** YAML that means the same to every reader: text that any of them might take for more is quoted. */
export function writeDocuments(documents: readonly unknown[]): string {
  const schema = DUMP_SCHEMA.withTags(LOOKS_LIKE_A_NUMBER);
  return documents
    .map((each) => `---\n${dump(each, { schema, lineWidth: -1, noRefs: true })}`)
    .join("");
}
