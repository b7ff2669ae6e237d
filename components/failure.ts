import { inspect } from "node:util";
import { writeRecord } from "../lib/host/files";
import { ScalebedError } from "../lib/model/errors";

/** The variable that names where the command line wants to read of the program's failure. */
export const FAILURE_FILE = "SCALEBED_FAILURE_FILE";

export interface Failure {
  message: string;
  exitStatus: number;
}

/**
 * Ends the program over an error. One of ours is shown without a stack trace, and its exit status
 * goes to the command line in a file, since Pulumi's own is the same for every failure.
 */
export async function failProgram(error: unknown): Promise<never> {
  if (!(error instanceof ScalebedError)) throw error;
  const { message, exitStatus } = error;
  const file = process.env[FAILURE_FILE];
  if (file) await writeRecord(file, { message, exitStatus } satisfies Failure);
  const { RunError } = await import("@pulumi/pulumi");
  // Pulumi hangs a promise on the error and then inspects it, which can take 20 s.
  throw Object.assign(new RunError(message), { [inspect.custom]: () => message });
}
