import { z } from "zod";
import type { Fault } from "../../lib/model/errors";
import { valueAt } from "../../lib/model/json";
import { findingsOf, requirementOf, type Finding } from "./findings";
import { tidy } from "./tidy";
import { overlap, setAt, startsWith, type Path } from "./tree";

const MAX_ROUNDS = 16;

export interface Checked<Data> {
  faults: Fault[];
  /** The checked value. When there are faults, it is what could be saved of it, if anything. */
  data?: Data;
  /** Moves faults that were found in `data` to the keys as typed, less those that our repairs caused. */
  asTyped(faults: readonly Fault[]): Fault[];
}

/**
 * Finds every fault, where zod alone stops short: it does not look under a misspelt key, or apply a
 * block's rules while one of its keys is bad. So each fault is repaired, or its value left out, in a
 * copy that is then checked again.
 */
export function check<Data>(
  schema: z.ZodType<Data>,
  given: unknown,
  isHidden: (path: Path) => boolean,
): Checked<Data> {
  const draft = new Draft(given);
  const asTyped = (found: readonly Fault[]): Fault[] => draft.asTyped(found);
  const faults: Fault[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const value = (draft.value = tidy(schema, draft.value));
    const { success, data, error } = z.safeParse(schema, value, {
      error: requirementOf,
      jitless: true,
    });
    if (success) return { faults, data: draft.hasGuess ? undefined : data, asTyped };
    const all = error.issues.flatMap((issue) => findingsOf(issue, { schema, value, isHidden }));
    // Repairs go first, since they settle other issues: `max` is not missing where `mxa` was typed.
    const repairable = round < MAX_ROUNDS / 2 ? all.filter(({ repair }) => repair) : [];
    const findings = repairable.length > 0 ? repairable : all;
    faults.push(...asTyped(findings));
    if (!findings.map((finding) => draft.mend(finding)).includes(true)) break;
  }
  return { faults, asTyped };
}

/** A copy of the input, and what has been done to it. */
class Draft {
  hasGuess = false;
  private readonly leftOut: Path[] = [];
  private readonly renamed: { from: Path; to: Path }[] = [];

  constructor(public value: unknown) {}

  /** Returns whether anything changed. */
  mend({ path, repair }: Finding): boolean {
    if (!repair) return this.leaveOut(path);
    if ("value" in repair) {
      this.hasGuess ||= repair.isGuess === true;
      setAt(this.value, path, repair.value);
      return true;
    }
    if ("rename" in repair) {
      const to = [...path.slice(0, -1), repair.rename];
      setAt(this.value, to, valueAt(this.value, ...path));
      this.renamed.unshift({ from: path, to });
    }
    setAt(this.value, path, undefined);
    return true;
  }

  /** Removes the value, or the block that lacks it. A list goes whole, so that no position shifts. */
  private leaveOut(path: Path): boolean {
    const parent = path.slice(0, -1);
    if (path.length === 0) return false;
    if (Array.isArray(valueAt(this.value, ...parent))) return this.leaveOut(parent);
    if (valueAt(this.value, ...path) === undefined) {
      return valueAt(this.value, ...parent) !== undefined && this.leaveOut(parent);
    }
    setAt(this.value, path, undefined);
    this.leftOut.push(path);
    return true;
  }

  asTyped(faults: readonly Fault[]): Fault[] {
    return faults
      .filter(({ path }) => !this.leftOut.some((gone) => overlap(gone, path)))
      .map(({ path, message }) => ({
        path: this.renamed.reduce(
          (current, { from, to }) =>
            startsWith(current, to) ? [...from, ...current.slice(to.length)] : current,
          path,
        ),
        message,
      }));
  }
}
