// One row of the timeline: a stepped area, drawn to the lane's own scale.
import type { Finding, Lane, Step } from "../report";
import { POOL_KIND } from "../subjects";
import { sizeOf } from "../timeline";
import type { Axis } from "./axis";
import { html, type Markup } from "./html";
import { eventStrip, type PlottedEvent } from "./markers";
import { metricRow } from "./metric-rows";
import { outline } from "./outline";

export const PENDING_KIND = "Pending";

export interface Row {
  lane: Lane;
  anchor: string;
  events: PlottedEvent[];
  /** With their numbers on the page. */
  findings: { finding: Finding; number: number }[];
}

type Level = (step: Step) => number | undefined;

/** From the top of the stack to its bottom, as each is painted over the one before. */
const BANDS: Record<string, Level> = {
  pending: sizeOf,
  unready: ({ ready, unready }) => ready + unready,
  ready: ({ ready }) => ready,
};

function plot({ steps }: Lane, top: number, max: number | undefined, axis: Axis): Markup {
  const bands = Object.entries(BANDS)
    .filter(([name]) => steps.some((step) => step[name as keyof Step]))
    .map(([name, level]) => html`<path class="${name}" d="${outline(steps, level, axis)}V0H0Z" />`);
  return html`<svg viewBox="0 ${-top} 100 ${top}" preserveAspectRatio="none" aria-hidden="true">
    ${bands}${max !== undefined && html`<path class="max" d="M0 ${-max}H100" />`}
    <path class="wanted" d="${outline(steps, ({ wanted }) => wanted, axis)}" />
  </svg>`;
}

function description({ kind, namespace, min, max }: Lane): string {
  if (kind === PENDING_KIND) return "of all workloads";
  const bounds = max === undefined ? undefined : `${min ?? 0} to ${max}`;
  if (kind === POOL_KIND) return bounds ? `${bounds} nodes` : "";
  return [namespace, kind === "Pod" ? undefined : kind, bounds].filter(Boolean).join(" · ");
}

function ending({ kind, steps, max }: Lane): Markup[] {
  const { ready = 0, unready = 0, pending = 0, wanted } = steps.at(-1) ?? {};
  const line = (count: number, words: string, tone = ""): Markup =>
    html`<span class="${count > 0 && tone}"><b>${count}</b> ${words}</span>`;
  if (kind === PENDING_KIND) return [line(pending, "pending", "waiting")];
  const full = kind === POOL_KIND && max !== undefined && max > 0 && ready + unready >= max;
  return [
    line(ready, full ? "ready, at max" : wanted === undefined ? "ready" : `of ${wanted} ready`),
    ...(unready > 0 ? [line(unready, "not ready")] : []),
    ...(pending > 0 ? [line(pending, "pending", "waiting")] : []),
  ];
}

export function badge({ severity }: Finding, number: number): Markup {
  return html`<a class="badge ${severity}" href="#finding-${number}" title="${severity}"
    >${number}</a
  >`;
}

export function laneRow({ lane, anchor, events, findings }: Row, axis: Axis): Markup {
  const peak = lane.steps.reduce((most, s) => Math.max(most, sizeOf(s), s.wanted ?? 0), 0);
  // A bound far above all that happened would flatten the picture.
  const reach = lane.kind === POOL_KIND ? Math.max(peak * 2, 4) : peak + 1;
  const max = lane.max !== undefined && lane.max <= reach ? lane.max : undefined;
  const top = Math.max(peak, max ?? 0, 1);
  const steps = lane.steps.map((s) => [axis.offset(s.at), s.ready, s.unready, s.pending, s.wanted]);
  const spells = findings.map(({ finding: { during, severity } }) => {
    if (!during) return undefined;
    const left = axis.percent(during.from);
    const right = during.to >= axis.span.to ? 0 : 100 - axis.percent(during.to);
    return html`<div
      class="spell ${severity}"
      style="left:${left}%;right:${right.toFixed(3)}%"
    ></div>`;
  });
  const sort = [POOL_KIND, PENDING_KIND].includes(lane.kind) ? lane.kind.toLowerCase() : "workload";
  const metrics = (lane.metrics ?? []).map((metric) => metricRow(metric, axis));
  return html`${metrics}
    <div class="lane of-${sort} ${peak === 0 && "empty"}" id="${anchor}">
      <div class="label">
        <div class="name" title="${lane.name}">${lane.name}</div>
        <div class="about" title="${description(lane)}">${description(lane)}</div>
        <div>${findings.slice(0, 6).map(({ finding, number }) => badge(finding, number))}</div>
      </div>
      <div class="scale"><span>${top}</span><span>0</span></div>
      <div class="window" data-steps="${JSON.stringify(steps)}">
        <div class="track">
          ${spells}
          <div class="plot">${plot(lane, top, max, axis)}</div>
          ${eventStrip(events, axis)}
        </div>
      </div>
      <div class="ending">${ending(lane)}</div>
    </div>`;
}
