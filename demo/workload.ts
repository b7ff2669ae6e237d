import type { PoolSummary } from "../components/core/model/cluster-profile";
import type { Manifest } from "../lib/model/kube-object";
import { SCALED_OBJECT } from "../lib/model/scalers";
import { DEPLOYMENT } from "../lib/model/workloads";

export const APP = "model-server";

/** A GPU Deployment at 0 replicas, and the ScaledObject that gives it one for each waiting request. */
export function gpuWorkload(namespace: string, pool: PoolSummary, queueUrl: string): Manifest[] {
  const metadata = { name: APP, namespace };
  const labels = { app: APP };
  const container = {
    name: APP,
    image: "model-server",
    resources: { limits: { [pool.gpu?.resource ?? ""]: 1 } },
  };
  return [
    {
      ...DEPLOYMENT,
      metadata,
      spec: {
        replicas: 0,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            nodeSelector: pool.nodeSelector,
            tolerations: pool.tolerations,
            containers: [container],
          },
        },
      },
    },
    {
      ...SCALED_OBJECT,
      metadata,
      spec: {
        scaleTargetRef: { name: APP },
        pollingInterval: 1,
        cooldownPeriod: 1,
        maxReplicaCount: 3,
        triggers: [
          {
            type: "metrics-api",
            metadata: { url: queueUrl, valueLocation: "waiting", targetValue: "1" },
          },
        ],
      },
    },
  ];
}
