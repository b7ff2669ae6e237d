// A stack that lives for one run of a test suite: what `scalebed run` and the vitest set-up share.
import { existsSync } from "node:fs";
import { DiagnosisFolder } from "../../lib/host/diagnosis/folder";
import { say } from "../../lib/host/say";
import type { Finding } from "../../lib/model/diagnosis/report";
import { ExitStatus, messageOf, ScalebedError } from "../../lib/model/errors";
import { defineStack } from "./definition";
import { Recording } from "./diagnose/recording";
import { down } from "./down";
import type { Variables } from "./exports";
import { handOverOf } from "./hand-over";
import { StackBusyError } from "./locks";
import type { Stack } from "./stack";
import type { SuiteOptions } from "./suite";
import { up, type UpOptions } from "./up";
import { checkTenant, stackExports } from "./variables";

export interface SessionOptions extends Omit<UpOptions, "temporary">, SuiteOptions {
  /** Leave the stack up afterwards. */
  keep?: boolean;
  /** Leave it up after a failure, with its GPUs released. */
  keepOnFailure?: boolean;
  /** Where a failure's diagnosis goes, such as `"artifacts/e2e"`. Default: `.scalebed/diagnostics/STACK`. */
  diagnostics?: string;
}

export interface Session {
  /** The suite's. */
  variables: Variables;
  /**
   * Writes a diagnosis unless the suite passed, and then takes the stack down unless it is kept.
   *
   * @param occasion What happened, such as `make ended with status 2`.
   */
  end: (outcome: Outcome, occasion: string) => Promise<void>;
}

/** An interrupted run is not a failure: nobody is coming to look at it. */
export type Outcome = "passed" | "failed" | "interrupted";

async function keepForDebugging(stack: Stack): Promise<void> {
  const handedOver = await handOverOf(stack);
  if (handedOver) await (await import("./gpus")).releaseStackGpus(handedOver);
  const gpus = handedOver ? ", with its GPUs released" : "";
  say(`${stack.name} stays for debugging${gpus}. Remove it with: scalebed down ${stack.name}`);
}

/** Takes the stack down, unless the options keep it. */
async function leaveStack(stack: Stack, outcome: Outcome, options: SessionOptions): Promise<void> {
  if (options.keep) say(`${stack.name} stays up. Remove it with: scalebed down ${stack.name}`);
  else if (options.keepOnFailure && outcome === "failed") await keepForDebugging(stack);
  else await down(stack, { unlock: options.unlock, onProgress: options.onProgress });
}

/** A stack that an earlier failure kept has its GPU workloads stopped. */
async function resumeIfKept(stack: Stack): Promise<void> {
  const handedOver = await handOverOf(stack);
  if (!handedOver) return;
  const { KubeError } = await import("../../lib/kube/errors");
  await (await import("./gpus")).resumeStackGpus(handedOver).catch((error: unknown) => {
    // `up` makes a dead cluster anew, or says why it cannot.
    if (!(error instanceof KubeError)) throw error;
  });
}

/** Refused input changed nothing, and a busy stack is another run's. Neither is ours to take down. */
function leftStackAlone(error: unknown): boolean {
  return (
    error instanceof StackBusyError ||
    (error instanceof ScalebedError && error.exitStatus === ExitStatus.badInput)
  );
}

function upFailure(error: unknown): Finding {
  return {
    code: "up-failed",
    severity: "problem",
    title: "The stack did not come up",
    evidence: [{ source: "Error", says: messageOf(error) }],
    lanes: [],
  };
}

/** Brings the stack up, and starts to record it. When `up` fails, it ends the session itself. */
export async function beginSession(stack: Stack, options: SessionOptions): Promise<Session> {
  const { signal, tenant } = options;
  checkTenant(stack, tenant, (await defineStack(stack, options)).spec.tenants);
  const folder = await DiagnosisFolder.choose(stack.name, options.diagnostics);
  const recording = new Recording(stack, folder, tenant);
  const end: Session["end"] = async (outcome, what) => {
    if (outcome === "passed") recording.discard();
    else await recording.save({ what, signal });
    await leaveStack(stack, outcome, options);
  };
  await resumeIfKept(stack);
  try {
    await up(stack, { ...options, temporary: !options.keep && !options.keepOnFailure });
    const { variables } = await stackExports(stack, options);
    await recording.start();
    return { variables, end };
  } catch (error) {
    if (leftStackAlone(error)) throw error;
    if (!signal?.aborted)
      await recording.save({ what: "up failed", findings: [upFailure(error)], signal });
    // The log that the message names goes with the stack.
    if (error instanceof ScalebedError && existsSync(folder.pulumiLog))
      error.message = error.message.replace(stack.logFile, () => folder.pulumiLog);
    await leaveStack(stack, signal?.aborted ? "interrupted" : "failed", options).catch(
      (second: unknown) => {
        say(`error: ${messageOf(second)}`);
      },
    );
    throw error;
  }
}
