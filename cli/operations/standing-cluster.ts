import { readFile } from "node:fs/promises";
import type { StackOutputs } from "../../components/core/model/outputs";
import type { ClusterSection } from "../../components/core/model/stack";
import type { StandingSource } from "../../components/core/platform";
import { readUserKubeconfig } from "../../lib/host/user-kubeconfig";
import { KubeClient } from "../../lib/kube/client";
import { requireExpectedServer } from "../../lib/model/expected-server";
import { platformOf } from "../../program/platforms";
import { requireUp } from "./hand-over";
import { Stack } from "./stack";

export interface StandingCluster {
  kubeconfig: string;
  /** The stack that it was named by. */
  base?: { stack: Stack; outputs: StackOutputs };
}

async function follow(
  { project }: Stack,
  args: StandingSource,
): Promise<StandingCluster | undefined> {
  if (args.stack === undefined) return { kubeconfig: await readUserKubeconfig(args, project.root) };
  // Only Pulumi can read the outputs of a stack in another project or organization.
  if (args.stack.includes("/")) return undefined;
  const stack = new Stack(project, args.stack);
  const { outputs } = await requireUp(stack);
  return { kubeconfig: await readFile(outputs.kubeconfig, "utf8"), base: { stack, outputs } };
}

/**
 * The cluster that a section names, found without the stack's state. Undefined when only that state
 * can tell, as for a cluster that the stack creates.
 */
export async function findStandingCluster(
  stack: Stack,
  section: ClusterSection,
): Promise<StandingCluster | undefined> {
  const args = platformOf(section).standing?.(section);
  const found = args && (await follow(stack, args));
  if (found)
    requireExpectedServer(new KubeClient(found.kubeconfig).connection.server, args.expectServer);
  return found;
}
