import { readFile } from "node:fs/promises";
import { requireConsent } from "../../components/core/model/consent";
import { say } from "../../lib/host/say";
import { platformOf } from "../../program/platforms";
import type { StackSpec } from "../../program/schema";
import { handOverOf } from "./hand-over";
import type { Stack } from "./stack";

/** Another `cluster.platform` destroys the cluster that the stack made, and no resource sees that coming. */
export async function checkPlatformChange(
  stack: Stack,
  { cluster }: StackSpec,
  {
    allowReplace,
    onProgress = say,
  }: { allowReplace?: boolean; onProgress?: (line: string) => void },
): Promise<void> {
  const { platform, kubeconfig = "" } = (await handOverOf(stack))?.outputs ?? {};
  const old = platform === undefined ? undefined : platformOf({ platform });
  if (!old?.createsCluster || platform === cluster.platform) return;
  const change = `Changing cluster.platform to ${cluster.platform} destroys the stack's ${platform ?? ""} cluster, with everything in it.`;
  if (old.outlivesMachine) requireConsent([change], allowReplace);
  else if (!allowReplace) {
    const { KubeClient } = await import("../../lib/kube/client");
    const { dependentsOfCluster } = await import("../../components/core/live/teardown");
    const client = new KubeClient(await readFile(kubeconfig, "utf8"));
    const dependents = await dependentsOfCluster(client, {
      project: stack.project.name,
      stack: stack.name,
    });
    if (dependents.length > 0)
      requireConsent([`${change} These stacks use it: ${dependents.join(", ")}.`]);
  }
  onProgress(`warning: ${change}`);
}
