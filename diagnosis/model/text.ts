// The diagnosis as plain text.
import type { Sighting } from "./events";
import type { Diagnosis, Finding, PendingPod } from "./report";
import { lengthOf, NO_FINDINGS, NO_FINDINGS_SO_FAR, oneLine, REBUILT } from "./wording";

function evidenceLines({ evidence }: Pick<Finding, "evidence">): string[] {
  return evidence.map(({ source, says }) => `  - ${oneLine(`${source}: ${says}`)}`);
}

export function titleOf({ cluster, title }: Finding): string {
  return cluster ? `${title} (on ${cluster})` : title;
}

export function noFindings({ notCollected }: Diagnosis): string {
  return notCollected.length > 0 ? NO_FINDINGS_SO_FAR : NO_FINDINGS;
}

/** The findings, and what could not be collected. */
export function summaryText(diagnosis: Diagnosis, most = 10): string {
  const { findings, notCollected } = diagnosis;
  const rest = (all: unknown[]): string[] =>
    all.length > most ? [`... and ${all.length - most} more, which are on the page.`] : [];
  return [
    ...(findings.length === 0 ? [noFindings(diagnosis)] : []),
    ...findings
      .slice(0, most)
      .flatMap((each) => [`${each.severity}: ${oneLine(titleOf(each))}`, ...evidenceLines(each)]),
    ...rest(findings),
    ...notCollected
      .slice(0, most)
      .map(({ what, why }) => oneLine(`not collected: ${what}: ${why}`)),
    ...rest(notCollected),
  ].join("\n");
}

/** For a CI job's summary. Inside a fence, the cluster's words can be neither markup nor mentions. */
export function summaryMarkdown(diagnosis: Diagnosis): string {
  const text = summaryText(diagnosis, 30);
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  const note = diagnosis.recorded ? "" : `\n${REBUILT}\n`;
  return `### Diagnosis of \`${diagnosis.stack}\`\n\n${fence}text\n${text}\n${fence}\n${note}`;
}

export function eventsText(events: readonly Sighting[]): string {
  const lines = events.map(({ times, count, warning, reason, about, message }) => {
    const [first, last] = [times[0], times.at(-1)].map((at) => new Date(at ?? 0).toISOString());
    const name = [about.namespace, about.name].filter(Boolean).join("/");
    const repeats = count > 1 ? ` (${count} times, until ${last ?? ""})` : "";
    const type = warning ? "Warning" : "Normal";
    return `${first ?? ""} ${type} ${oneLine(`${reason} ${about.kind} ${name}: ${message}`)}${repeats}\n`;
  });
  return lines.join("");
}

export function pendingText(pods: readonly PendingPod[]): string {
  const lines = pods.flatMap((pod) => [
    `${pod.pod}, pending for ${lengthOf(pod.during)}${pod.deleted ? " and then deleted" : ""}: ${pod.reason}`,
    ...evidenceLines(pod),
  ]);
  return `${lines.join("\n") || "No pod is pending."}\n`;
}
