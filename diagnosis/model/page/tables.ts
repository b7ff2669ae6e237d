// The sections beneath the timeline.
import type { Diagnosis, Finding, TimelineEvent } from "../report";
import { counted, lengthOf } from "../wording";
import type { Axis } from "./axis";
import { html, type Content, type Markup } from "./html";
import { isAlarming, isRoutine } from "./markers";

const MOST_ROWS = 1000;

export function evidenceList(evidence: Finding["evidence"]): Markup {
  const entries = evidence.map(
    ({ source, says }) =>
      html`<dt>${source}</dt>
        <dd>${says}</dd>`,
  );
  return html`<dl>${entries}</dl>`;
}

function fold(id: string, title: string, count: number, body: Content): Markup | false {
  return (
    count > 0 &&
    html`<details class="card" id="${id}">
      <summary>${title} <span class="count">${count}</span></summary>
      ${body}
    </details>`
  );
}

function table(head: string[], rows: Markup[], total: number, file: string): Markup {
  return html`<table>
      <thead>
        <tr>
          ${head.map((title) => html`<th>${title}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
    ${total > rows.length && html`<p>${total - rows.length} more are in ${file}.</p>`}`;
}

export function pendingSection({ clusters }: Diagnosis): Markup | false {
  const pods = clusters.flatMap(({ pendingPods }) => pendingPods);
  const rows = pods.slice(0, MOST_ROWS).map(
    (pod) =>
      html`<tr>
        <td>${pod.pod}</td>
        <td>${lengthOf(pod.during)}${pod.deleted && ", then deleted"}</td>
        <td>${pod.reason}${evidenceList(pod.evidence)}</td>
      </tr>`,
  );
  const body = table(["Pod", "Pending for", "Why"], rows, pods.length, "pending-pods.txt");
  return fold("pending", "Why each pod is pending", pods.length, body);
}

export function eventsSection({ clusters }: Diagnosis, axis: Axis): Markup | false {
  const events = clusters.flatMap(({ name, events: all }) =>
    all.map((event) => ({ ...event, where: clusters.length > 1 ? `${name}: ` : "" })),
  );
  const time = ({ times }: TimelineEvent): number => times[0] ?? 0;
  const rows = events
    .toSorted((a, b) => Number(isRoutine(a)) - Number(isRoutine(b)) || time(b) - time(a))
    .slice(0, MOST_ROWS)
    .sort((a, b) => time(a) - time(b))
    .map(
      (event) =>
        html`<tr class="${isAlarming(event) && "alarm"}">
          <td>${axis.clock(time(event), 1)}</td>
          <td>${event.reason}${event.count > 1 && ` ×${event.count}`}</td>
          <td>${event.where}${event.object}</td>
          <td>${event.message}</td>
        </tr>`,
    );
  return fold("events", "Events", events.length, [
    html`<input
      id="filter"
      type="search"
      placeholder="Filter"
      aria-label="Filter events"
      hidden
    />`,
    table(["Time", "Reason", "Object", "Message"], rows, events.length, "events.txt"),
  ]);
}

export function filesSection({ files }: Diagnosis): Markup | false {
  const links = files.map((file) => {
    const target = file.split("/").map(encodeURIComponent).join("/");
    return html`<li><a href="./${target}">${file}</a></li>`;
  });
  return fold(
    "files",
    "Files beside this page",
    files.length,
    html`<ul>
      ${links}
    </ul>`,
  );
}

export function gapsSection({ notCollected }: Diagnosis): Markup | false {
  return (
    notCollected.length > 0 &&
    html`<details class="notice" id="gaps" ${notCollected.length <= 3 && "open"}>
      <summary>${counted(notCollected.length, "thing")} could not be collected</summary>
      <ul>
        ${notCollected.map(({ what, why }) => html`<li><b>${what}.</b> ${why}</li>`)}
      </ul>
    </details>`
  );
}
