// A metric's row of the timeline: a stepped line, above the replicas that follow it.
import type { Metric } from "../report";
import type { Axis } from "./axis";
import { html, type Markup } from "./html";
import { outline } from "./outline";

const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function amount(value: number | null, { unit }: Metric): string {
  return value === null ? "no value" : SHORT.format(value) + (unit ?? "");
}

function description(metric: Metric): string {
  const { target, targetIsPerReplica, isPerReplica } = metric;
  const each = targetIsPerReplica && !isPerReplica ? " per replica" : "";
  const aim = target === undefined ? [] : [`target ${amount(target, metric)}${each}`];
  return [isPerReplica ? "average" : "metric", ...aim].join(" · ");
}

export function metricRow(metric: Metric, axis: Axis): Markup {
  const { name, samples } = metric;
  // A total cannot be held against a target for each replica.
  const target = metric.isPerReplica === metric.targetIsPerReplica ? metric.target : undefined;
  const values = [0, target ?? 0, ...samples.map(({ value }) => value ?? 0)];
  const bottom = values.reduce((least, value) => Math.min(least, value));
  const top = values.reduce((most, value) => Math.max(most, value)) || (bottom < 0 ? 0 : 1);
  // In hundredths of the height, since a browser cannot draw to a scale of billions.
  const height = (value: number): number =>
    Number(((100 * (value - bottom)) / (top - bottom)).toFixed(1));
  const line = outline(samples, ({ value }) => (value === null ? undefined : height(value)), axis);
  const readouts = samples.map(({ at, value }) => [axis.offset(at), amount(value, metric)]);
  return html`<div class="lane of-metric">
    <div class="label">
      <div class="name" title="${name}">${name}</div>
      <div class="about" title="${description(metric)}">${description(metric)}</div>
    </div>
    <div class="scale"><span>${amount(top, metric)}</span><span>${SHORT.format(bottom)}</span></div>
    <div class="window" data-values="${JSON.stringify(readouts)}">
      <div class="track">
        <div class="plot">
          <svg viewBox="0 -100 100 100" preserveAspectRatio="none" aria-hidden="true">
            ${target !== undefined && html`<path class="max" d="M0 ${-height(target)}H100" />`}
            <path class="metric" d="${line}" />
          </svg>
        </div>
      </div>
    </div>
    <div class="ending"><b>${amount(samples.at(-1)?.value ?? null, metric)}</b></div>
  </div>`;
}
