// Pulumi puts each plugin in a process group of its own, so plugins outlive a kill of Pulumi or of our
// whole group, and may go on with a step. A mark in their environment lets us find them again.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { sessionOf } from "../../lib/host/process-identity";
import type { Family } from "../../lib/host/strays";
import type { Variables } from "./exports";

// A sweep works on several stacks at once, each in a run of its own.
const current = new AsyncLocalStorage<Family>();

export function newFamily(): Family {
  return { mark: `SCALEBED_RUN_ID=${randomUUID()}`, session: sessionOf(process.pid) };
}

/** Every Pulumi that `work` starts belongs to the family. */
export function inFamily<T>(family: Family, work: () => Promise<T>): Promise<T> {
  return current.run(family, work);
}

export function markVariables(family = current.getStore()): Variables {
  const [name, value] = family?.mark.split("=") ?? [];
  return name === undefined ? {} : { [name]: value };
}
