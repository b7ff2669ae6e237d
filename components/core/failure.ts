import { inspect } from "node:util";
import { writeRecord } from "../../lib/host/files";
import { ScalebedError } from "../../lib/model/errors";

/** The variable that names where the command line wants to read of the program's failure. */
export const FAILURE_FILE = "SCALEBED_FAILURE_FILE";

export interface Failure {
  message: string;
  exitStatus: number;
}

/** Pulumi's exit status is the same for every failure, so ours goes to the command line in a file. */
export async function recordFailure({ message, exitStatus }: ScalebedError): Promise<void> {
  const file = process.env[FAILURE_FILE];
  if (file) await writeRecord(file, { message, exitStatus } satisfies Failure);
}

/** Ends the program over an error. One of ours is shown without a stack trace. */
export async function failProgram(error: unknown): Promise<never> {
  if (!(error instanceof ScalebedError)) throw error;
  const { message } = error;
  await recordFailure(error);
  const { RunError } = await import("@pulumi/pulumi");
  // Pulumi hangs a promise on the error and then inspects it, which can take 20 s.
  throw Object.assign(new RunError(message), { [inspect.custom]: () => message });
}

let isHalted = false;

/** The same for an error inside a resource's inputs, which Pulumi would repeat for each one that waits on them. */
export function haltProgram(error: unknown): Promise<never> {
  if (!isHalted) void failProgram(error);
  isHalted = true;
  return new Promise(() => undefined);
}
