// Turns zod's issues into messages for people, each with the repair that it suggests.
import { z } from "zod";
import { ENCRYPTED } from "../../components/core/model/stack";
import type { Fault } from "../../lib/model/errors";
import { isRecord, valueAt } from "../../lib/model/json";
import {
  choicesOf,
  coreOf,
  descriptionOf,
  keysOf,
  schemaAt,
  schemaFor,
  type Schema,
} from "./schema-shape";
import type { Path } from "./tree";
import { closestWord, didYouMean, show } from "./wording";

type Issue = z.core.$ZodIssue;

/** How to go on checking after a fault. Without one, the faulty value is left out. */
export type Repair = { rename: string } | { value: string; isGuess?: boolean } | { ignore: true };

export interface Finding extends Fault {
  repair?: Repair;
}

export interface Subject {
  schema: Schema;
  value: unknown;
  /** Whether the value at this path may be a decrypted secret. */
  isHidden(path: Path): boolean;
}

const TYPE_NAMES: Record<string, string> = {
  object: "a block of keys, as in { key: value }",
  record: "a block of keys, as in { key: value }",
  array: "a list, as in [one, two]",
  string: "text",
  int: "a whole number",
  boolean: "true or false",
};

/** Words for zod's own checks, where the schema has given none. */
export const requirementOf: z.core.$ZodErrorMap = (issue) => {
  const unit = (origin: string): string =>
    ({ array: " item(s)", string: " character(s)" })[origin] ?? "";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be one of ${issue.values.map(String).join(", ")}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}${unit(issue.origin)}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}${unit(issue.origin)}`;
    case "invalid_format":
      return issue.format === "regex"
        ? `must match ${issue.pattern ?? ""}`
        : `must be a valid ${issue.format}`;
    default:
      return undefined;
  }
};

export function findingsOf(issue: Issue, subject: Subject, under: Path = []): Finding[] {
  const path = [...under, ...(issue.path as Path)];
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => unknownKey(path, key, subject));
    case "invalid_key":
      return [badName(path, issue.issues[0]?.message ?? issue.message, subject)];
    case "invalid_value":
      return [badWord(path, issue.message, issue.values.map(String), subject)];
    case "invalid_union":
      return noAlternative(path, issue, subject);
    default:
      return [{ path, message: badValue(path, issue.message, subject) }];
  }
}

function judgeAt(path: Path, { schema, value }: Subject): Schema | undefined {
  const found = schemaAt(schema, value, path);
  return found && schemaFor(found, valueAt(value, ...path));
}

const sentence = (text: string): string => (/[.?]$/.test(text) ? text : `${text}.`);

function badValue(path: Path, requirement: string, subject: Subject): string {
  const given = valueAt(subject.value, ...path);
  const isClause = requirement.startsWith("must ");
  if (!isClause) return sentence(requirement);
  if (given === undefined || given === null) {
    const schema = schemaAt(subject.schema, subject.value, path);
    const purpose = (schema && descriptionOf(schema)) ?? "";
    return `is missing. Add it: it ${sentence(requirement)} ${purpose}`.trim();
  }
  if (given === ENCRYPTED) {
    return `is encrypted, but is needed before Pulumi runs. Set it without --secret: it ${sentence(requirement)}`;
  }
  const isAboutParts = typeof given === "object" && !requirement.startsWith("must be ");
  if (isAboutParts || subject.isHidden(path)) return sentence(requirement);
  return `got ${show(given)}, but it ${sentence(requirement)}`;
}

function badWord(path: Path, requirement: string, words: string[], subject: Subject): Finding {
  const given = valueAt(subject.value, ...path);
  const meant =
    typeof given === "string" && given !== ENCRYPTED ? closestWord(given, words) : undefined;
  const message = badValue(path, requirement, subject) + didYouMean(meant);
  return { path, message, repair: meant === undefined ? undefined : { value: meant } };
}

function unknownKey(parent: Path, key: string, subject: Subject): Finding {
  const judge = judgeAt(parent, subject);
  const allowed = Object.keys(keysOf(judge));
  const meant = closestWord(key, allowed);
  const isFree = meant !== undefined && valueAt(subject.value, ...parent, meant) === undefined;
  const advice = placeAdvice(parent, key, subject) ?? didYouMean(meant);
  const list = allowed.length > 0 ? ` The keys here are ${allowed.join(", ")}.` : "";
  return {
    path: [...parent, key],
    message: `is not a known key.${advice || " Remove it."}${list}`,
    repair: isFree && advice === didYouMean(meant) ? { rename: meant } : { ignore: true },
  };
}

/** Advice for a key that is spelt well, and belongs somewhere else. */
function placeAdvice(parent: Path, key: string, subject: Subject): string | undefined {
  const has = (schema: Schema | undefined): boolean => Object.hasOwn(keysOf(schema), key);
  if (/^[\w.-]+[:=]\S/.test(key))
    return " Write a key and its value as key: value, with the space.";
  const here = schemaAt(subject.schema, subject.value, parent);
  const union = here && coreOf(here);
  if (union instanceof z.ZodDiscriminatedUnion) {
    const words = [...choicesOf(union)].filter(([, choice]) => has(choice)).map(([word]) => word);
    if (words.length > 0) return ` It is only for ${union.def.discriminator} ${words.join(", ")}.`;
  }
  const inner = Object.keys(keysOf(judgeAt(parent, subject))).find((name) =>
    has(judgeAt([...parent, name], subject)),
  );
  if (inner) return ` It belongs under ${inner}: check the indentation.`;
  const isOuter = parent.some(
    (_, depth) => depth > 0 && has(judgeAt(parent.slice(0, depth), subject)),
  );
  return isOuter ? " It belongs further out: check the indentation." : undefined;
}

function badName(path: Path, requirement: string, subject: Subject): Finding {
  const parent = path.slice(0, -1);
  const record = judgeAt(parent, subject);
  const simpler = String(path.at(-1))
    .trim()
    .toLowerCase()
    .replace(/[\s_.]+/g, "-");
  const fits =
    record instanceof z.ZodRecord &&
    z.safeParse(record.keyType, simpler).success &&
    valueAt(subject.value, ...parent, simpler) === undefined;
  const rule = sentence(requirement.startsWith("must ") ? `this name ${requirement}` : requirement);
  return fits
    ? { path, message: rule + didYouMean(simpler), repair: { rename: simpler } }
    : { path, message: rule };
}

function noAlternative(
  path: Path,
  issue: z.core.$ZodIssueInvalidUnion,
  subject: Subject,
): Finding[] {
  const union = judgeAt(path.slice(0, -1), subject);
  if (issue.discriminator !== undefined && union instanceof z.ZodDiscriminatedUnion) {
    return [badChoice(path, union, subject)];
  }
  const isOtherType = ({ code, path }: Issue): boolean =>
    code === "invalid_type" && path.length === 0;
  const [nearest] = issue.errors
    .filter((issues) => !issues.some(isOtherType))
    .sort((a, b) => a.length - b.length);
  if (nearest) return nearest.flatMap((inner) => findingsOf(inner, subject, path));
  const kinds = new Set(issue.errors.flat().map(({ message }) => message.replace(/^must be /, "")));
  const requirement = kinds.size > 0 ? `must be ${[...kinds].join(", or ")}` : issue.message;
  return [{ path, message: badValue(path, requirement, subject) }];
}

function badChoice(path: Path, union: z.ZodDiscriminatedUnion, subject: Subject): Finding {
  const { discriminator } = union.def;
  const parent = path.slice(0, -1);
  const block = valueAt(subject.value, ...parent);
  const keys = isRecord(block) ? Object.keys(block) : [];
  const misspelt = keys.includes(discriminator)
    ? undefined
    : keys.find((key) => closestWord(key, [discriminator]));
  if (misspelt !== undefined) {
    const message = `is not a known key.${didYouMean(discriminator)}`;
    return { path: [...parent, misspelt], message, repair: { rename: discriminator } };
  }
  const choices = choicesOf(union);
  const words = [...choices.keys()];
  const finding = badWord(path, `must be one of ${words.join(", ")}`, words, subject);
  // The rest of the block is still worth checking, as the alternative that knows most of its keys.
  const known = (word: string): number =>
    keys.filter((key) => key in keysOf(choices.get(word))).length;
  const [likeliest = ""] = words.sort((a, b) => known(b) - known(a));
  return { ...finding, repair: finding.repair ?? { value: likeliest, isGuess: true } };
}
