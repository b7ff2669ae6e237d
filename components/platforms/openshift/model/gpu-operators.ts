import type { KubeObject, Manifest } from "../../../../lib/model/kube-object";
import { formatTaint, untolerated, type Toleration } from "../../../../lib/model/taints";
import type { Pool } from "../../../core/model/cluster-profile";
import {
  wholeOperator,
  type OperatorPackage,
  type OperatorPlan,
  type OperatorRequest,
} from "../../../operators/model";

export const GPU_OPERATOR_VERSION = "26.7.0";

/** Its versions follow OpenShift's, so it is never pinned. */
export const NFD_OPERATOR: OperatorPackage = {
  title: "Node Feature Discovery",
  name: "nfd",
  catalog: "redhat-operators",
  channel: "stable",
  csvName: "nfd",
  watches: "own",
  operand: { apiVersion: "nfd.openshift.io/v1", kind: "NodeFeatureDiscovery" },
  litter: [],
};

export const GPU_OPERATOR: OperatorPackage = {
  title: "the NVIDIA GPU operator",
  name: "gpu-operator-certified",
  catalog: "certified-operators",
  channel: "stable",
  csvName: "gpu-operator-certified",
  watches: "own",
  operand: { apiVersion: "nvidia.com/v1", kind: "ClusterPolicy" },
  litter: [],
};

export const NFD_REQUEST: OperatorRequest = { operator: NFD_OPERATOR, namespace: "openshift-nfd" };

export const gpuOperatorRequest = (version: string): OperatorRequest => ({
  operator: GPU_OPERATOR,
  namespace: "nvidia-gpu-operator",
  version,
});

/** The operators that GPU pools need. One is left out when the cluster has it at work already. */
export interface GpuOperatorsPlan {
  nfd?: OperatorPlan;
  nvidia?: OperatorPlan;
}

export function allGpuOperators(version: string): GpuOperatorsPlan {
  return { nfd: wholeOperator(NFD_REQUEST), nvidia: wholeOperator(gpuOperatorRequest(version)) };
}

export interface ClusterPolicy extends KubeObject {
  spec?: { daemonsets?: { tolerations?: Toleration[] } };
}

/** Labels nodes with their PCI vendors, which is how the GPU operator finds its nodes. */
export function nodeFeatureDiscovery(namespace: string, gpuPools: readonly Pool[]): Manifest {
  const pci = { deviceClassWhitelist: ["0200", "03", "12"], deviceLabelFields: ["vendor"] };
  // Its workers tolerate only NoSchedule by themselves.
  const evicts = gpuPools.some(({ taints }) => taints.some(({ effect }) => effect === "NoExecute"));
  return {
    ...NFD_OPERATOR.operand,
    metadata: { name: "nfd-instance", namespace },
    spec: {
      operand: {
        imagePullPolicy: "IfNotPresent",
        ...(evicts && { workerTolerations: [{ operator: "Exists", effect: "NoExecute" }] }),
      },
      prunerOnDelete: true,
      workerConfig: { configData: JSON.stringify({ sources: { pci } }) },
    },
  };
}

export function clusterPolicy(): Manifest {
  const enabled = { enabled: true };
  return {
    ...GPU_OPERATOR.operand,
    metadata: {
      name: "gpu-cluster-policy",
      annotations: {
        "pulumi.com/waitFor": "jsonpath={.status.state}=ready",
        // GPU nodes that are already running compile their driver first.
        "pulumi.com/timeoutSeconds": "1800",
      },
    },
    spec: {
      operator: { use_ocp_driver_toolkit: true },
      // They run on GPU nodes only, and must get onto every stack's, whatever their taints.
      daemonsets: { tolerations: [{ operator: "Exists" }] },
      driver: enabled,
      toolkit: enabled,
      devicePlugin: enabled,
      dcgm: enabled,
      dcgmExporter: enabled,
      gfd: enabled,
      nodeStatusExporter: enabled,
    },
  };
}

/** The pool's taints that would keep this policy's driver and device plugin off its nodes. */
export function untoleratedTaints({ spec }: ClusterPolicy, { taints }: Pool): string[] {
  const given = spec?.daemonsets?.tolerations ?? [];
  const builtIn: Toleration = { key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule" };
  const tolerations = given.length > 0 ? given : [builtIn];
  return untolerated(taints, tolerations).map(formatTaint);
}
