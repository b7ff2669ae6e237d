import type { KubeObject } from "./kube-object";

export const SCALED_OBJECT = { apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject" } as const;

export const HPA = { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler" } as const;

export interface ScaleTarget {
  name: string;
  /** Default `Deployment`. */
  kind?: string;
  apiVersion?: string;
}

export interface Hpa extends KubeObject {
  spec: {
    scaleTargetRef: ScaleTarget;
    minReplicas?: number;
    maxReplicas: number;
    behavior?: object;
  };
}
