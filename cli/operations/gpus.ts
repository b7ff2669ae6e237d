import { readFile } from "node:fs/promises";
import type { HandedOver } from "../../lib/host/hand-over";
import { say } from "../../lib/host/say";
import { KubeClient } from "../../lib/kube/client";
import { releaseGpus, resumeGpuUsers } from "../../lib/kube/gpu-release";
import { NAMESPACE } from "../../lib/model/namespace";

/** Runs `work` on each namespace that is the stack's: on a cluster of its own, all but the platform's. */
async function inEachNamespace(
  { outputs, suite }: HandedOver,
  work: (client: KubeClient, namespace: string) => Promise<void>,
): Promise<void> {
  const client = new KubeClient(await readFile(outputs.kubeconfig, "utf8"));
  const namespaces =
    suite.standing === false
      ? (await client.list(NAMESPACE))
          .map(({ metadata }) => metadata.name)
          .filter((name) => !/^(kube|openshift)-/.test(name))
      : Object.values(outputs.tenants).flatMap((tenant) => Object.values(tenant.namespaces));
  await Promise.all(namespaces.map((namespace) => work(client, namespace)));
}

export async function releaseStackGpus(handedOver: HandedOver): Promise<void> {
  await inEachNamespace(handedOver, async (client, namespace) => {
    for (const stopped of await releaseGpus(client, namespace)) say(`  stopped ${stopped}`);
  });
}

export async function resumeStackGpus(handedOver: HandedOver): Promise<void> {
  await inEachNamespace(handedOver, resumeGpuUsers);
}
