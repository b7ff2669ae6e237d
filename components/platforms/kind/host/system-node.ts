import type { KubeClient, ObjectRef } from "../../../../lib/kube/client";
import type { Taint } from "../../../../lib/model/taints";
import { DEPLOYMENT } from "../../../../lib/model/workloads";
import { changeTaints } from "../../../pools/live";
import { SYSTEM_PLACEMENT } from "../../../pools/model";

const CONTROL_PLANE_TAINT: Taint = {
  key: "node-role.kubernetes.io/control-plane",
  effect: "NoSchedule",
};

const DNS = { ...DEPLOYMENT, namespace: "kube-system", name: "coredns" };
const STORAGE = { ...DEPLOYMENT, namespace: "local-path-storage", name: "local-path-provisioner" };

/** A node image or a kubeadm patch may leave either Deployment out. */
async function pin(client: KubeClient, ref: ObjectRef, podSpec: object = {}): Promise<void> {
  if (!(await client.get(ref))) return;
  const { apiVersion, kind, name, namespace } = ref;
  await client.apply({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec: { replicas: 1, template: { spec: { ...SYSTEM_PLACEMENT, ...podSpec } } },
  });
}

/** Opens the control plane to add-ons, and keeps kind's own there: on a worker they would keep it awake. */
export async function makeSystemNode(client: KubeClient, node: string): Promise<void> {
  await Promise.all([
    changeTaints(client, node, { remove: [CONTROL_PLANE_TAINT] }),
    // At the default period, DNS gets no traffic for up to 10 s after it works.
    pin(client, DNS, { containers: [{ name: "coredns", readinessProbe: { periodSeconds: 1 } }] }),
    pin(client, STORAGE),
  ]);
}
