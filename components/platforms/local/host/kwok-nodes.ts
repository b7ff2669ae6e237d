import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { absent, refOf, type KubeClient } from "../../../../lib/kube/client";
import { hasStatus } from "../../../../lib/kube/errors";
import { HOSTNAME_LABEL, NODE, type NodeTemplate } from "../../../../lib/model/node";
import { POD } from "../../../../lib/model/pod";
import type { NodeSize, Pool } from "../../../core/model/cluster-profile";
import type { BackendFactory } from "../../../pools/host";
import { REVISION_ANNOTATION } from "../../../pools/model";
import { SILENT_ANNOTATION } from "../model/silent-pods";

/** kwok plays the kubelet of the nodes with this annotation. */
export const KWOK_ANNOTATION = { "kwok.x-k8s.io/node": "fake" };

export const NODE_LEASE = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  namespace: "kube-node-lease",
};

/** Time for kwok to see that it has lost a Lease. Until then it would undo a change of the node. */
const LEASE_LAG_MS = 250;

const KUBELET_LABELS = {
  "kubernetes.io/os": "linux",
  "kubernetes.io/arch": "amd64",
  "beta.kubernetes.io/os": "linux",
  "beta.kubernetes.io/arch": "amd64",
};

/** GPU machines are large, and model servers ask for much of one. */
function defaultSize({ gpu }: Pool): NodeSize {
  return gpu
    ? { cpu: String(16 * gpu.count), memory: `${128 * gpu.count}Gi`, pods: 110 }
    : { cpu: "8", memory: "32Gi", pods: 110 };
}

export function kwokTemplate(pool: Pool): NodeTemplate {
  const { size, labels, taints, gpu } = pool;
  const defaults = defaultSize(pool);
  return {
    labels: { ...KUBELET_LABELS, ...labels },
    taints,
    allocatable: {
      cpu: size.cpu ?? defaults.cpu,
      memory: size.memory ?? defaults.memory,
      pods: String(size.pods ?? defaults.pods),
      "ephemeral-storage": "1Ti",
      ...(gpu && { [gpu.resource]: String(gpu.count) }),
    },
  };
}

function providerId(name: string): string {
  return `scalebed://${name}`;
}

/** The status subresource also takes annotations, and the webhooks for pods do not see it. */
async function setPodsSilent(client: KubeClient, node: string, silent: boolean): Promise<void> {
  const metadata = { annotations: { [SILENT_ANNOTATION]: silent ? "true" : null } };
  for (const pod of await client.list({ ...POD, fieldSelector: `spec.nodeName=${node}` })) {
    await client.patch(refOf(pod), { metadata }, "status").catch(absent);
  }
}

/** Nodes that are only objects in the API server. kwok reports them Ready, and their pods Running. */
export const createBackend: BackendFactory = (_config, { client }) => ({
  parallelism: 16,
  joinTimeoutMs: 60_000,

  template: (pool) => Promise.resolve(kwokTemplate(pool)),

  // Users may make kwok nodes of their own, with any label.
  owns: ({ metadata }) => metadata.annotations?.[REVISION_ANNOTATION] !== undefined,

  providerId,

  // As in a cloud, a name is not used twice, so nothing that an earlier node left can cling to it.
  nextName: ({ name }) => `${name.slice(0, 54)}-${randomBytes(4).toString("hex")}`,

  async add({ name, pool, annotations }) {
    const { labels, taints, allocatable } = kwokTemplate(pool);
    const node = {
      ...NODE,
      metadata: {
        name,
        labels: { ...labels, [HOSTNAME_LABEL]: name },
        annotations: { ...KWOK_ANNOTATION, ...annotations },
      },
      spec: { taints, providerID: providerId(name) },
      status: { capacity: allocatable, allocatable },
    };
    await client.create(node).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
  },

  async remove(name) {
    await client.delete({ ...NODE, name });
  },

  // kwok leaves alone a node while another holds the node's Lease.
  async silence(name) {
    const spec = { holderIdentity: "scalebed-fault", leaseDurationSeconds: 2 ** 31 - 1 };
    await client.patch({ ...NODE_LEASE, name }, { spec });
    await setPodsSilent(client, name, true);
    await sleep(LEASE_LAG_MS);
  },

  async resume(name) {
    await setPodsSilent(client, name, false);
    await client.delete({ ...NODE_LEASE, name });
  },
});
