// A Node, kept alive by kwok, for each machine of each agent pool.
import type { KubeClient } from "../../../lib/kube/client";
import { NODE } from "../../../lib/model/node";
import { SIZES } from "./aks";
import type { Cloud } from "./cloud";

const POOL_LABEL = "kubernetes.azure.com/agentpool";

/** It carries what the pool declares and what AKS adds, and nothing that a test would like it to. */
function nodeOf({ name: pool, properties }: any, index: number) {
  const name = `aks-${pool}-vmss${index}`;
  const [cpu, gpus] = SIZES[properties.vmSize];
  const capacity = {
    cpu: `${cpu}`,
    memory: `${cpu * 4}Gi`,
    pods: "110",
    ...(gpus && { "nvidia.com/gpu": `${gpus}` }),
  };
  const own = {
    [POOL_LABEL]: pool,
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": properties.osType.toLowerCase(),
  };
  const taints = (properties.nodeTaints ?? []).map((text: string) => {
    const [, key, value, effect] = /^([^=:]+)=?(.*):(\w+)$/.exec(text)!;
    return { key, value, effect };
  });
  return {
    ...NODE,
    metadata: {
      name,
      labels: { ...properties.nodeLabels, ...own },
      annotations: { "kwok.x-k8s.io/node": "fake" },
    },
    spec: { taints },
    status: { capacity, allocatable: capacity },
  };
}

export async function syncNodes(cloud: Cloud, client: KubeClient): Promise<void> {
  const wanted = cloud
    .all("agentPools")
    .flatMap((pool) =>
      Array.from({ length: pool.properties.count }, (_, index) => nodeOf(pool, index)),
    );
  const present = (await client.list({ ...NODE, labelSelector: POOL_LABEL })).map(
    ({ metadata }) => metadata.name,
  );
  for (const node of wanted) if (!present.includes(node.metadata.name)) await client.create(node);
  for (const name of present) {
    if (!wanted.some(({ metadata }) => metadata.name === name))
      await client.delete({ ...NODE, name });
  }
}
