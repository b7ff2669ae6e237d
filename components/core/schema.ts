// The building blocks of every section. Each accepts a value as people type it and gives one clean form.
// Every message completes "it ...": reading/findings.ts adds where it is and what was given.
import { z } from "zod";
import { DURATION_EXAMPLES, parseDuration } from "../../lib/model/duration";
import { isDnsLabel, isLabelKey, isLabelValue } from "../../lib/model/names";
import { ENCRYPTED } from "./model/stack";

/** What a kind of value allows, for the reference page. It completes "must be ...". */
export const valueKinds = z.registry<{ allowed: string }>();

/** A block of keys. Left empty, it has all its defaults. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape);
}

const asText = (value: unknown): unknown =>
  typeof value === "number" || typeof value === "boolean" ? String(value) : value;

/** `1.1` may have been typed as `1.10`, and a long number has lost its last digits. */
const isInexact = (value: unknown): boolean =>
  typeof value === "number" && !Number.isSafeInteger(value);
const IN_QUOTES = "must be in quotes: YAML reads it as a number, so that 1.10 would become 1.1";

function exactText(allowed: string): z.ZodType<string> {
  return z.preprocess(
    (value) => (isInexact(value) ? value : asText(value)),
    z.string({ error: ({ input }) => (isInexact(input) ? IN_QUOTES : `must be ${allowed}`) }),
  );
}

/** Text. YAML reads an unquoted whole number or `true` as something else, which is turned back. */
export const text = exactText("text").register(valueKinds, { allowed: "text" });

const FLAG_WORDS = new Map([
  ...["true", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "no", "off"].map((word) => [word, false] as const),
]);

export const flag = z.preprocess(
  (value) =>
    typeof value === "string" ? (FLAG_WORDS.get(value.trim().toLowerCase()) ?? value) : value,
  z.boolean("must be true or false"),
);

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const allowed = `a whole number from ${min} ${max === Number.MAX_SAFE_INTEGER ? "up" : `to ${max}`}`;
  const error = `must be ${allowed}`;
  const isDigits = (value: unknown): boolean =>
    typeof value === "string" && /^[-+]?\d+(\.0)?$/.test(value.trim());
  return z
    .preprocess(
      (value) => (isDigits(value) ? Number(value) : value),
      z.int(error).min(min, { error, abort: true }).max(max, { error, abort: true }),
    )
    .register(valueKinds, { allowed });
}

/** One of the words, in any letter case. */
export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const spelling = (given: string): string =>
    words.find((word) => word.toLowerCase() === given.trim().toLowerCase()) ?? given;
  return z.preprocess(
    (value) => (typeof value === "string" ? spelling(value) : value),
    z.enum(words),
  );
}

/**
 * Text that passes a test. `allowed` completes "must be ...". An encrypted value passes here, and is
 * tested once Pulumi has decrypted it.
 */
export function textThat(test: (value: string) => boolean, allowed: string): z.ZodType<string> {
  const error = `must be ${allowed}`;
  return z
    .preprocess(
      asText,
      z.string(error).refine((value) => value === ENCRYPTED || test(value), error),
    )
    .register(valueKinds, { allowed });
}

/** Text with several spellings. `clean` gives the proper one, or undefined for what is not allowed. */
export function spelt(
  clean: (value: string) => string | undefined,
  allowed: string,
): z.ZodType<string> {
  const error = `must be ${allowed}`;
  const proper = (value: unknown): unknown =>
    typeof value === "string" ? (clean(value.trim()) ?? value) : value;
  return z
    .preprocess(
      (value) => proper(asText(value)),
      z.string(error).refine((value) => clean(value) !== undefined, { error, abort: true }),
    )
    .register(valueKinds, { allowed });
}

export const duration = spelt(
  (value) =>
    parseDuration(value) === undefined ? undefined : value.toLowerCase().replace(/\s+/g, ""),
  `a duration with a unit, such as ${DURATION_EXAMPLES}`,
);

export const dnsLabel = textThat(
  isDnsLabel,
  "at most 63 lower-case letters, digits and hyphens, with no hyphen at either end",
);

const LABEL_VALUE = "a Kubernetes label value: at most 63 letters, digits, -, _ and .";

export const labels = z.record(
  textThat(isLabelKey, "a Kubernetes label key, such as team or example.com/team"),
  exactText(LABEL_VALUE)
    .refine((value) => value === ENCRYPTED || isLabelValue(value), `must be ${LABEL_VALUE}`)
    .register(valueKinds, { allowed: LABEL_VALUE }),
);

/** One release, such as `2.19.0`. A range or `latest` would make runs unrepeatable. */
export const exactVersion = spelt(
  (value) => /^v?(\d+\.\d+\.\d+([-+][\w.+-]+)?)$/i.exec(value)?.[1],
  "one exact version such as 2.19.0, not a range or a tag",
);

/** An unquoted 1.30 arrives as 1.3. Kubernetes 1.3 is long gone, so the zero can be put back. */
export const minorVersion = z.preprocess(
  (value) =>
    typeof value === "number" && /^1\.[1-9]$/.test(String(value)) ? value.toFixed(2) : value,
  spelt(
    (value) => /^v?(1\.\d\d)$/i.exec(value)?.[1],
    'a Kubernetes minor version such as "1.34", with no patch number',
  ),
);

export const sha256 = spelt(
  (value) => /^(?:sha256:)?([0-9a-f]{64})$/.exec(value.toLowerCase())?.[1],
  "a sha256 digest: 64 hexadecimal digits",
);

/** Keys that are passed on unchecked, such as a chart's values. */
export const freeForm = z.record(z.string(), z.unknown());

export const variableName = textThat(
  (value) => /^[A-Za-z_]\w*$/.test(value),
  "a variable's name, such as HF_TOKEN, with no $",
);

/** A relative one starts at the folder of `Pulumi.yaml`. */
export const filePath = textThat((value) => /^[^\0]+$/.test(value), "a path, such as ./bin");
