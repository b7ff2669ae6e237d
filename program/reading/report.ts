import { LIMITS } from "../../components/core/model/stack";
import { InputError, type Fault } from "../../lib/model/errors";
import { visible } from "./wording";

/** One error for all the faults: each once, with keys that are safe to print. */
export function refusal(faults: readonly Fault[]): InputError {
  const printable = faults.map((fault) => ({
    ...fault,
    path: fault.path.map((key) => (typeof key === "string" ? visible(key) : key)),
  }));
  const distinct = [...new Map(printable.map((fault) => [JSON.stringify(fault), fault])).values()];
  const shown = distinct.slice(0, LIMITS.faultsShown);
  const rest = distinct.length - shown.length;
  return new InputError(
    rest > 0 ? [...shown, { path: [], message: `... and ${rest} more.` }] : shown,
  );
}

/** A warning on one line, in the form that faults have. */
export function warningText(warning: Fault): string {
  return refusal([warning]).message;
}
