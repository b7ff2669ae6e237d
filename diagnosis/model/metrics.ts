// The metrics that HPAs scale by, over time.
import { itemsOf, valueAt } from "../../lib/model/json";
import type { KubeObject } from "../../lib/model/kube-object";
import { parseMilli } from "../../lib/model/quantity";
import type { Metric, Sample } from "./report";

/** Past this many samples in one series, every second one goes. */
const MOST_SAMPLES = 4000;

/** One entry of an HPA's `spec.metrics`. */
export interface HpaMetric extends Pick<Metric, "name" | "unit" | "target" | "targetIsPerReplica"> {
  /** For an external metric: the label selector with which the HPA asks for it. */
  selector?: string;
  /** What the HPA's status says of it. */
  current: number | null;
}

export function numberOf(quantity: unknown): number | undefined {
  const isQuantity = typeof quantity === "string" || typeof quantity === "number";
  const milli = isQuantity ? parseMilli(quantity) : undefined;
  return milli === undefined ? undefined : milli / 1000;
}

/** An entry keeps its details under its type's name, such as `external`. */
function detailsOf(entry: unknown): unknown {
  const type = String(valueAt(entry, "type"));
  return valueAt(entry, type.charAt(0).toLowerCase() + type.slice(1));
}

function nameOf(details: unknown): string {
  const parts = [["container"], ["name"], ["metric", "name"]].map((at) => valueAt(details, ...at));
  return parts.filter((part) => typeof part === "string").join(" ");
}

export function metricsOf(hpa: KubeObject): HpaMetric[] {
  const reported = itemsOf(valueAt(hpa, "status", "currentMetrics")).map(detailsOf);
  return itemsOf(valueAt(hpa, "spec", "metrics")).map((entry) => {
    const details = detailsOf(entry);
    const name = nameOf(details);
    const field =
      ["averageUtilization", "averageValue"].find(
        (each) => valueAt(details, "target", each) !== undefined,
      ) ?? "value";
    const status = reported.find((each) => nameOf(each) === name);
    const labels = Object.entries(valueAt(details, "metric", "selector", "matchLabels") ?? {});
    return {
      name,
      ...(field === "averageUtilization" && { unit: "%" as const }),
      target: numberOf(valueAt(details, "target", field)),
      targetIsPerReplica: field !== "value",
      ...(valueAt(entry, "type") === "External" && {
        selector: labels.map((pair) => pair.join("=")).join(","),
      }),
      current: numberOf(valueAt(status, "current", field)) ?? null,
    };
  });
}

/** The values of one HPA's metrics from one source, by the metric's name. It keeps only changes. */
export class Samples {
  private readonly series = new Map<string, Sample[]>();

  add(name: string, at: number, value: number | null): void {
    const samples = this.series.get(name) ?? [];
    if (value === (samples.at(-1)?.value ?? null)) return;
    const kept = samples.length < MOST_SAMPLES ? samples : samples.filter((_, i) => i % 2 === 0);
    kept.push({ at, value });
    this.series.set(name, kept);
  }

  /** With `endedAt`, the series has no value from then on. */
  of(name: string, endedAt?: number): Sample[] {
    const samples = this.series.get(name) ?? [];
    if (endedAt === undefined) return samples;
    const before = samples.filter(({ at }) => at <= endedAt);
    return (before.at(-1)?.value ?? null) === null
      ? before
      : [...before, { at: endedAt, value: null }];
  }
}
