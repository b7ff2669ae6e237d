import type { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { NODE } from "../../../lib/model/node";
import type { Placement } from "../../../lib/model/taints";

const POD = { apiVersion: "v1", kind: "Pod", namespace: "default" };
const PATIENCE = { timeoutMs: 300_000 };

/** A pod that runs a shell script on one GPU, and then stays. */
export function gpuPodSpec(
  { nodeSelector, tolerations }: Placement,
  image: string,
  script = "true",
) {
  const command = ["sh", "-c", `${script}; sleep 9999`];
  return {
    nodeSelector,
    tolerations,
    terminationGracePeriodSeconds: 0,
    containers: [{ name: "main", image, command, resources: { limits: { "nvidia.com/gpu": 1 } } }],
  };
}

/** The pod with the label `app`, once its container runs. */
export async function runningPod(client: KubeClient, app: string): Promise<any> {
  let pod: any;
  const obstacle = async () => {
    [pod] = await client.list({ ...POD, labelSelector: `app=${app}` });
    return pod?.status.phase === "Running" ? undefined : JSON.stringify(pod?.status ?? "no pod");
  };
  await waitUntil(`a pod of ${app}`, obstacle, PATIENCE);
  return pod;
}

export async function untilNodeIsGone(client: KubeClient, name: string): Promise<void> {
  const obstacle = async () => ((await client.get({ ...NODE, name })) ? "it is there" : undefined);
  await waitUntil(`${name} to leave`, obstacle, PATIENCE);
}
