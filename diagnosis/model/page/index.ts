// The page of a diagnosis: one file, which asks nothing of the network and reads without its script.
import { createHash } from "node:crypto";
import { someOf } from "../../../lib/model/text";
import type { Reading } from "../reading";
import type { Diagnosis, Finding } from "../report";
import { noFindings, titleOf } from "../text";
import { counted, lengthOf, REBUILT } from "../wording";
import { Axis } from "./axis";
import { chartsOf, timelineSection, type Chart } from "./chart";
import { html, trusted, type Content, type Markup } from "./html";
import { badge } from "./lanes";
import { SCRIPT } from "./script";
import { STYLE } from "./style";
import { eventsSection, evidenceList, filesSection, gapsSection, pendingSection } from "./tables";

/** So that the timeline starts on the first screen. The rest show only their titles. */
const MOST_OPEN = 3;
const MOST_LISTED = 6;

/** Our own prose, with `code` in it. */
function prose(text: string): Content {
  return text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

function findingItem(finding: Finding, number: number, charts: Chart[], axis: Axis): Markup {
  const { during, evidence, advice, severity } = finding;
  const row = charts
    .flatMap(({ workloads, pools }) => [...workloads, ...pools])
    .find(({ findings }) => findings.some((each) => each.number === number));
  const until = during && during.to < axis.span.to ? axis.clock(during.to) : "the end";
  const when = during ? `${axis.clock(during.from)} to ${until}` : "on the timeline";
  return html`<details
    class="finding ${severity}"
    id="finding-${number}"
    ${number <= MOST_OPEN && "open"}
  >
    <summary>
      ${badge(finding, number)}
      <span class="title">${titleOf(finding)}</span>
      ${row && html`<a class="when" href="#${row.anchor}">${when}</a>`}
    </summary>
    ${evidenceList([...evidence, ...(advice ? [{ source: "To do", says: advice }] : [])])}
  </details>`;
}

function findingsSection(diagnosis: Diagnosis, charts: Chart[], axis: Axis): Markup {
  const items = diagnosis.findings.map((each, index) => findingItem(each, index + 1, charts, axis));
  const rest = items.slice(MOST_LISTED);
  return html`<section class="card" id="findings" aria-label="Findings">
    ${items.length === 0 && html`<p>${noFindings(diagnosis)}</p>`}${items.slice(0, MOST_LISTED)}
    ${
      rest.length > 0 &&
      html`<details>
        <summary>${counted(rest.length, "more finding")}</summary>
        ${rest}
      </details>`
    }
  </section>`;
}

function header(diagnosis: Diagnosis): Markup {
  const { stack, occasion, setting, recorded, namespaces, from } = diagnosis;
  const start = `${new Date(from).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  const facts = [
    ...setting,
    `${lengthOf(diagnosis)} ${recorded ? "recorded" : "rebuilt"} from ${start}`,
    ...(namespaces ? [`namespaces: ${someOf(namespaces) || "none of its own"}`] : []),
  ];
  return html`<header>
    <h1>${stack}${occasion && html`<span>: ${occasion}</span>`}</h1>
    <p>${facts.join(" · ")}</p>
  </header>`;
}

export function renderPage(diagnosis: Diagnosis, readings: readonly Reading[]): string {
  const axis = new Axis(diagnosis);
  const charts = chartsOf(diagnosis, axis, readings);
  const hasLanes = charts.some(({ workloads, pools }) => workloads.length + pools.length > 0);
  const hash = createHash("sha256").update(SCRIPT).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; base-uri 'none'`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${diagnosis.stack}: Scalebed's diagnosis</title>
        ${trusted(`<style>${STYLE}</style>`)}
      </head>
      <body>
        ${header(diagnosis)} ${findingsSection(diagnosis, charts, axis)} ${gapsSection(diagnosis)}
        ${
          hasLanes && [
            !diagnosis.recorded && html`<p class="notice" id="rebuilt">${prose(REBUILT)}</p>`,
            timelineSection(charts, axis, readings),
          ]
        }
        ${pendingSection(diagnosis)} ${eventsSection(diagnosis, axis)} ${filesSection(diagnosis)}
        <div id="tip" hidden></div>
        ${trusted(`<script>${SCRIPT}</script>`)}
      </body>
    </html>`.source;
}
