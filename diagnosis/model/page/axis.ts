import type { Span } from "../report";
import { clock } from "../wording";
import { html, type Markup } from "./html";

/** Round times between two others, in milliseconds. The page's script has a copy of this function. */
export function ticks(from: number, to: number, most: number): number[] {
  const seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];
  const step = 1000 * (seconds.find((each) => (to - from) / (each * 1000) <= most) ?? 86_400);
  const first = Math.ceil(from / step);
  // A label needs room to its right.
  const length = Math.max(0, Math.floor((to - (to - from) * 0.04) / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** Places times across the width of the timeline. */
export class Axis {
  readonly length: number;

  constructor(readonly span: Span) {
    // What happened last needs some width to be seen in.
    this.length = Math.max(span.to - span.from, 1000) * 1.02;
  }

  /** Milliseconds since the start. */
  offset(at: number): number {
    return Math.max(0, Math.round(at - this.span.from));
  }

  percent(at: number): number {
    return Number(Math.min(100, (100 * this.offset(at)) / this.length).toFixed(3));
  }

  clock(at: number, decimals = 0): string {
    return clock(this.offset(at), decimals);
  }

  labels(): Markup[] {
    return ticks(0, this.length, 10).map(
      (ms) => html`<span style="left:${this.percent(this.span.from + ms)}%">${clock(ms)}</span>`,
    );
  }
}
