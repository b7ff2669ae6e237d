import { mkdtemp } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import {
  removeControlPlane,
  startControlPlane,
} from "../../components/platforms/local/host/control-plane";
import { KubeClient } from "../../lib/kube/client";
import { waitUntil } from "../../lib/kube/wait";

export interface TestCluster {
  folder: string;
  kubeconfig: string;
  kubeconfigFile: string;
  client: KubeClient;
  stop(): Promise<void>;
}

/** A real control plane with no nodes. `kwok` is built from Go, so only end-to-end tests ask for it. */
export async function startTestCluster({
  kwok = false,
  featureGates = { HPAScaleToZero: true } as Record<string, boolean>,
} = {}): Promise<TestCluster> {
  const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-plane-"));
  const spec = { folder, name: "test", kubernetesVersion: "1.34", featureGates, kwok };
  const { kubeconfig } = await startControlPlane(spec);
  const client = new KubeClient(kubeconfig);
  const account = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    namespace: "default",
    name: "default",
  };
  await waitUntil(
    "the controllers",
    async () => ((await client.get(account)) ? undefined : "no account"),
    {
      timeoutMs: 120_000,
    },
  );
  return {
    folder,
    kubeconfig,
    kubeconfigFile: path.join(folder, "kubeconfig"),
    client,
    stop: () => removeControlPlane(folder),
  };
}
