import { namedClustersOf } from "../../program/needs";
import { platformOf } from "../../program/platforms";
import type { StackSpec } from "../../program/schema";
import { createStack } from "./backend";
import { warmUpEngine } from "./engine";
import type { Stack } from "./stack";

export interface CreatedStack {
  isNew: boolean;
  /** Call it when Pulumi has ended. It removes the clusters that no resource has claimed. */
  finish: () => Promise<void>;
}

async function launch(stack: Stack, spec?: StackSpec): Promise<CreatedStack["finish"]> {
  const owner = { project: stack.project.name, stack: stack.name };
  const endings = await Promise.all(
    Object.entries(spec ? namedClustersOf(spec) : {}).map(async ([name, cluster]) =>
      platformOf(cluster).headStart?.(name, cluster, owner),
    ),
  );
  return async () => {
    await Promise.all(endings.map(async (end) => end?.()));
  };
}

/** Creates the stack if need be. Meanwhile it starts those clusters of `spec` that can start early. */
export async function createWithHeadStart(stack: Stack, spec?: StackSpec): Promise<CreatedStack> {
  const launching = launch(stack, spec);
  let isNew = false;
  try {
    [isNew] = await Promise.all([createStack(stack), warmUpEngine(stack), launching]);
    return { isNew, finish: await launching };
  } finally {
    // State that exists would take the new processes for those of its own cluster.
    if (!isNew) await (await launching)();
  }
}
