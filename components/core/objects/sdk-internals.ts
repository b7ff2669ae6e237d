// The three things that we need of Pulumi's SDK and that its types leave out. Every SDK since 2.0 has them.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";

interface OutputInternals {
  promise(): Promise<unknown>;
  isKnown: Promise<boolean>;
  resources(): Set<pulumi.Resource>;
}

const internalsOf = (output: pulumi.Output<unknown>): OutputInternals =>
  output as unknown as OutputInternals;

const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null;

/** What `peek` gives for a value that a preview does not know yet. */
export const UNKNOWN = Symbol("unknown");

/** The plain value of an input. Unlike `apply`, it also answers when parts of that are not known. */
export async function peek(input: unknown): Promise<unknown> {
  if (pulumi.Output.isInstance(input)) {
    const output = internalsOf(input);
    return (await output.isKnown) ? peek(await output.promise()) : UNKNOWN;
  }
  if (input instanceof Promise) return peek(await input);
  if (!isContainer(input)) return input;
  const entries: [string, unknown][] = Object.entries(input);
  for (const entry of entries) if (isContainer(entry[1])) entry[1] = await peek(entry[1]);
  return Array.isArray(input) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** Whether the input has its value already. */
export function isResolved(input: unknown): Promise<boolean> {
  return Promise.race([peek(input).then(() => true), nextTurn(false)]);
}

/** The resources whose outputs an input is made from. */
export function sourcesOf(input: unknown): pulumi.Resource[] {
  if (pulumi.Output.isInstance(input)) return [...internalsOf(input).resources()];
  return isContainer(input) ? Object.values(input).flatMap(sourcesOf) : [];
}

/** Transforms the component's children after every transformation of the user's, the stack's too. */
export function transformLast(
  component: pulumi.ComponentResource,
  transformation: pulumi.ResourceTransformation,
): void {
  (
    component as unknown as { __transformations: pulumi.ResourceTransformation[] }
  ).__transformations.push(transformation);
}

export function isSecretKey(key: string): boolean {
  // The SDK exports this function, but leaves it out of its types.
  return (pulumi.runtime as unknown as { isConfigSecret(key: string): boolean }).isConfigSecret(
    key,
  );
}
