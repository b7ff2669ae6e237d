import type { Axis } from "./axis";

/** A stepped line, with a break where there is no level. Heights are upside down. The view box turns them into pixels. */
export function outline<T extends { at: number }>(
  steps: readonly T[],
  level: (step: T) => number | undefined,
  axis: Axis,
): string {
  let drawing = false;
  const moves = steps.map((step) => {
    const [x, count] = [axis.percent(step.at), level(step)];
    const from = drawing ? `H${x}` : "";
    const to = count === undefined ? "" : drawing ? `V${-count}` : `M${x} ${-count}`;
    drawing = count !== undefined;
    return from + to;
  });
  const last = steps.at(-1);
  return moves.join("") + (last && level(last) !== undefined ? "H100" : "");
}
