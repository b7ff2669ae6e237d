import type { StackOutputs } from "../../components/core/model/outputs";
import {
  readHandOver,
  writeHandOver,
  type HandedOver,
  type HandOverSpec,
} from "../../components/suites/host";
import { ScalebedError } from "../../lib/model/errors";
import type { Stack } from "./stack";
import { managedResource, outputsOf, revealed } from "./state";

/** Writes the hand-over's files anew from the backend's state. Undefined when the stack is not up. */
async function fetchHandOver(stack: Stack): Promise<HandedOver | undefined> {
  const { exportState } = await import("./backend");
  const state = await exportState(stack, { showSecrets: true });
  const stored = revealed(managedResource(state, "HandOver")?.outputs?.spec) as
    HandOverSpec | undefined;
  const outputs = stored?.outputs ?? outputsOf(state);
  if (typeof outputs.kubeconfig !== "string") return undefined;
  await stack.remember({});
  await writeHandOver({ ...stored, stack: stack.name, outputs: outputs as StackOutputs });
  return readHandOver(stack.name);
}

/**
 * The outputs, kubeconfig files and variables of a stack that is up. It starts Pulumi only when the
 * stack was brought up on another machine.
 */
export async function handOverOf(stack: Stack): Promise<HandedOver | undefined> {
  return (await readHandOver(stack.name)) ?? fetchHandOver(stack);
}

export function notUp({ name }: Stack): ScalebedError {
  return new ScalebedError(`The stack ${name} is not up. Run: scalebed up ${name}`);
}

/** `handOverOf`, for a command that has nothing to do unless the stack is up. */
export async function requireUp(stack: Stack): Promise<HandedOver> {
  const handedOver = await handOverOf(stack);
  if (handedOver) return handedOver;
  throw notUp(stack);
}
