// What runs in the browser: the readout under the pointer, zoom, and the events' filter.
// It puts text on the page only through `textContent`.
import { clock } from "../wording";
import { ticks } from "./axis";

export const SCRIPT = `
const clock = ${clock.toString()};
const ticks = ${ticks.toString()};
const byId = (id) => document.getElementById(id);
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

function enableTimeline(timeline) {
  const [axis, cursor, tip] = ["ticks", "cursor", "tip"].map(byId);
  const length = Number(timeline.dataset.length);
  let [from, to] = [0, length];
  let dragStart;

  const timeAt = (x) => {
    const { left, width } = axis.getBoundingClientRect();
    return from + Math.min(1, Math.max(0, (x - left) / width)) * (to - from);
  };

  function show(start, end) {
    [from, to] = [start, end];
    timeline.style.setProperty("--zoom", length / (to - from));
    timeline.style.setProperty("--from", from / (to - from));
    const labels = ticks(from, to, Math.min(10, axis.clientWidth / 60)).map((ms) => {
      const label = element("span", clock(ms));
      label.style.left = (100 * (ms - from)) / (to - from) + "%";
      return label;
    });
    axis.replaceChildren(...labels);
    byId("reset").hidden = to - from === length;
    byId("hint").hidden = to - from < length;
  }

  function readout(plot, x) {
    const time = timeAt(x);
    if (plot.dataset.values) {
      const [, value = "no value"] = JSON.parse(plot.dataset.values).findLast(([at]) => at <= time) ?? [];
      return [element("b", clock(time, 1) + "  " + value)];
    }
    const [, ready, unready, pending, wanted] = JSON.parse(plot.dataset.steps).findLast(
      ([at]) => at <= time,
    );
    const onlyPending = plot.closest(".of-pending");
    const counts = [
      wanted !== null && wanted + " wanted",
      !onlyPending && ready + " ready",
      unready > 0 && unready + " not ready",
      (onlyPending || pending > 0) && pending + " pending",
    ];
    const near = [...plot.querySelectorAll(".mark")].filter((mark) => {
      const { left, width } = mark.getBoundingClientRect();
      return Math.abs(left + width / 2 - x) < 8;
    });
    return [
      element("b", clock(time, 1) + "  " + counts.filter(Boolean).join(", ")),
      ...near.slice(0, 6).map((mark) =>
        element("p", mark.getAttribute("aria-label"), mark.matches(".alarm") ? "alarm" : ""),
      ),
      ...(near.length > 6 ? [element("p", "and " + (near.length - 6) + " more")] : []),
    ];
  }

  addEventListener("pointermove", ({ target, clientX: x, clientY: y }) => {
    const plot = target.closest?.(".window");
    tip.hidden = !plot;
    cursor.hidden = !plot && dragStart === undefined;
    const origin = timeline.getBoundingClientRect().left + timeline.clientLeft;
    cursor.style.left = Math.min(x, dragStart ?? x) - origin + "px";
    cursor.style.width = Math.abs(x - (dragStart ?? x)) + "px";
    if (!plot) return;
    tip.replaceChildren(...readout(plot, x));
    const beside = (at, size, room) => Math.max(4, at + size + 24 > room ? at - size - 14 : at + 14);
    tip.style.left = beside(x, tip.offsetWidth, innerWidth) + "px";
    tip.style.top = beside(y, tip.offsetHeight, innerHeight) + "px";
  });
  timeline.addEventListener("pointerdown", ({ target, clientX, button }) => {
    if (button === 0 && target.closest(".window")) dragStart = clientX;
  });
  addEventListener("pointercancel", () => (dragStart = undefined));
  addEventListener("pointerup", ({ clientX: x }) => {
    if (dragStart === undefined) return;
    const [start, end] = [timeAt(Math.min(x, dragStart)), timeAt(Math.max(x, dragStart))];
    if (Math.abs(x - dragStart) > 8) show(start, Math.max(end, start + length / 1000));
    dragStart = undefined;
    cursor.hidden = true;
  });
  byId("reset").addEventListener("click", () => show(0, length));
  addEventListener("resize", () => show(from, to));
  show(0, length);
}

function enableFilter(filter) {
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const wanted = filter.value.toLowerCase();
    for (const row of document.querySelectorAll("#events tbody tr"))
      row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
}

// A link may lead into a section that is folded.
addEventListener("click", ({ target }) => {
  const goal = byId(target.closest("a[href^='#']")?.hash.slice(1));
  for (let fold = goal?.closest("details"); fold; fold = fold.parentElement.closest("details"))
    fold.open = true;
});
if (byId("timeline")) enableTimeline(byId("timeline"));
if (byId("filter")) enableFilter(byId("filter"));
`;
