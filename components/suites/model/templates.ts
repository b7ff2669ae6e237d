import { isRecord } from "../../../lib/model/json";

const REFERENCE = /\{\{([^{}]*)\}\}/g;

/** A path that leads to no output, and the keys that it could have gone on with. */
export interface BadReference {
  reference: string;
  choices: string[];
}

/** The value at a dotted path. A key may itself hold dots, as a label's does. */
function follow(value: unknown, path: string): { value: unknown } | { choices: string[] } {
  if (!isRecord(value)) return { choices: [] };
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  if (keys.includes(path)) return { value: value[path] };
  const step = keys.find((key) => path.startsWith(`${key}.`));
  return step === undefined ? { choices: keys } : follow(value[step], path.slice(step.length + 1));
}

/**
 * Replaces each `{{path}}` with that output: text as it is, and anything else as JSON. What is put in
 * is never searched for references itself.
 */
export function fillTemplate(
  template: string,
  outputs: object,
): { text: string; bad: BadReference[] } {
  const bad: BadReference[] = [];
  const text = template.replace(REFERENCE, (whole, inside: string) => {
    const reference = inside.trim();
    const found = follow(outputs, reference);
    if ("value" in found)
      return typeof found.value === "string" ? found.value : JSON.stringify(found.value);
    bad.push({ reference, choices: found.choices });
    return whole;
  });
  return { text, bad };
}

export function describeBadReference({ reference, choices }: BadReference): string {
  const advice = choices.length > 0 ? ` At that place there are: ${choices.join(", ")}.` : "";
  return `{{${reference}}} names no output of this stack.${advice}`;
}
