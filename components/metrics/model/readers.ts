// Who reads cpu and memory metrics, and so never scales on a cluster without metrics-server.
import { itemsOf, valueAt } from "../../../lib/model/json";
import type { KubeObject } from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";

const RESOURCE_TYPES: unknown[] = ["cpu", "memory", "Resource", "ContainerResource"];

/** Whether any of these triggers of KEDA, or metrics of an HPA, is of cpu or memory. */
export function hasResourceMetric(list: unknown): boolean {
  return itemsOf(list).some((each) => RESOURCE_TYPES.includes(valueAt(each, "type")));
}

export function readsResourceMetrics(object: KubeObject): boolean {
  if (object.kind === "ScaledObject") return hasResourceMetric(valueAt(object, "spec", "triggers"));
  if (object.kind !== "HorizontalPodAutoscaler") return false;
  const metrics = valueAt(object, "spec", "metrics");
  // An HPA that names no metric scales on cpu.
  return itemsOf(metrics).length === 0 || hasResourceMetric(metrics);
}

/** One warning, or none if there are no such readers. */
export function unservedWarnings(readers: readonly string[]): string[] {
  if (readers.length === 0) return [];
  return [
    `${someOf(readers)} cannot scale on cpu or memory, because nothing serves metrics.k8s.io on this cluster. ` +
      "Set metrics.server: true in the stack file.",
  ];
}
