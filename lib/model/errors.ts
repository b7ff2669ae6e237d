/** The exit statuses of the command line. They are part of the public interface. */
export const ExitStatus = { done: 0, failed: 1, badInput: 2, checkFailed: 3 } as const;

/** A failure whose message is all that the user needs. It is shown without a stack trace. */
export class ScalebedError extends Error {
  readonly exitStatus: number = ExitStatus.failed;
}

/** A check on a live cluster said no: too few GPUs, drift, an unhealthy add-on. */
export class CheckFailedError extends ScalebedError {
  override readonly exitStatus = ExitStatus.checkFailed;
}

/** One thing that is wrong with the user's input. */
export interface Fault {
  /** Where: keys from the top of the stack file, such as `["scalebed:cluster", "pools", "gpu"]`. */
  path: readonly (string | number)[];
  /** What was given, what is allowed, and what to do. */
  message: string;
  /** The file and line, such as `stacks/Pulumi.local.yaml:7`, when the input came from a file. */
  location?: string;
}

/** Bad usage or a bad stack file. It holds every fault, so that one run shows them all. */
export class InputError extends ScalebedError {
  override readonly exitStatus = ExitStatus.badInput;
  readonly faults: readonly Fault[];

  constructor(faults: string | readonly Fault[]) {
    const all = typeof faults === "string" ? [{ path: [], message: faults }] : faults;
    super(all.map(describeFault).join("\n"));
    this.faults = all;
  }
}

function describeFault({ location, path, message }: Fault): string {
  return [location, path.join("."), message].filter(Boolean).join(": ");
}

/** The fault, as a list that is empty unless it applies. */
export function faultIf(applies: boolean, path: Fault["path"], message: string): Fault[] {
  return applies ? [{ path, message }] : [];
}

export function refuseFaults(faults: readonly Fault[]): void {
  if (faults.length > 0) throw new InputError(faults);
}

/** Moves faults that were found in one section to that section's place in the whole. */
export function faultsUnder(prefix: Fault["path"], faults: readonly Fault[]): Fault[] {
  return faults.map((fault) => ({ ...fault, path: [...prefix, ...fault.path] }));
}

/** The same for the faults of an `InputError`. Any other error stays as it is. */
export function errorUnder(prefix: Fault["path"], error: unknown): unknown {
  return error instanceof InputError ? new InputError(faultsUnder(prefix, error.faults)) : error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a Node system error has one of these codes, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
