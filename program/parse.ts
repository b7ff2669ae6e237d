import { ENCRYPTED, PREFIX } from "../components/core/model/stack";
import type { Fault } from "../lib/model/errors";
import { valueAt } from "../lib/model/json";
import { check } from "./reading/check";
import { lostValues, structuralFaults } from "./reading/hazards";
import { refusal } from "./reading/report";
import { isEncrypted, withoutSecrets } from "./reading/secrets";
import type { Block, Path } from "./reading/tree";
import { stackFaults, withDefaults } from "./rules";
import { stackSchema, type StackSpec } from "./schema";

/** The spec if the sections have no faults. Paths start at a key with its `scalebed:` prefix. */
export interface CheckedStack {
  spec?: StackSpec;
  faults: Fault[];
}

/**
 * Checks the `scalebed:` keys, given without that prefix, against the schema and the rules across keys.
 *
 * @param decrypted The sections that hold decrypted secrets. No fault shows a value of theirs.
 */
export function checkStack(sections: Block, decrypted: readonly string[] = []): CheckedStack {
  const unfit = structuralFaults(sections);
  if (unfit.length > 0) return { faults: unfit.map(withPrefix) };

  const isHidden = ([section]: Path): boolean => decrypted.includes(String(section));
  const checked = check(stackSchema, sections, isHidden);
  const spec = checked.data && withDefaults(checked.data);
  // No rule can judge a value that is still encrypted. The program applies them again.
  const broken = checked
    .asTyped(spec ? stackFaults(spec) : [])
    .filter(
      ({ path, message }) =>
        !isEncrypted(valueAt(sections, ...path)) && !message.includes(ENCRYPTED),
    );

  const secrets = decrypted.map((name) => sections[name]);
  const faults = [...lostValues(sections), ...checked.faults, ...broken].map((fault) =>
    withPrefix({ ...fault, message: withoutSecrets(fault.message, secrets) }),
  );
  return faults.length > 0 ? { faults } : { spec, faults };
}

/** The checked sections with their defaults filled in. Throws an `InputError` with every fault. */
export function parseStack(sections: Record<string, unknown>): StackSpec {
  const { spec, faults } = checkStack(sections);
  if (!spec) throw refusal(faults);
  return spec;
}

function withPrefix({ path: [section, ...rest], message }: Fault): Fault {
  return { path: section === undefined ? [] : [`${PREFIX}${section}`, ...rest], message };
}
