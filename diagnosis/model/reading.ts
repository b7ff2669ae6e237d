import type { KubeObject } from "../../lib/model/kube-object";
import type { State } from "./states";
import type { Subject } from "./subjects";

export interface Trigger {
  /** Default: the metric's name. */
  name?: string;
  /**
   * How often to ask the external metrics API for it, since an HPA reports nothing at 0 replicas.
   * Left out where asking could change what the scaler does.
   */
  sampleEveryMs?: number;
}

/** How to read an add-on's objects and events. Each function gives undefined for any other object. */
export interface Reading {
  /** The add-on's name. */
  name: string;
  /** The kinds that scale a workload, as an HPA does. */
  scalers?: string[];
  stateOf?(object: KubeObject): State | undefined;
  /** The lane in which the object belongs. */
  subjectOf?(object: KubeObject): Subject | undefined;
  /** What stands behind a metric of an HPA that one of its `scalers` owns. */
  triggerOf?(scaler: KubeObject, metric: string): Trigger | undefined;
  /** Gives its events marks of their own on the timeline. */
  marks?: {
    legend: string;
    /** By an event's reason. */
    captions: Record<string, string>;
    /** The reasons that only repeat what the lane shows. */
    echoes: string[];
  };
}
