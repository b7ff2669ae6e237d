// The series that annotations give to Prometheus, on a cluster whose pods execute nothing.
import { conditionOf, type ConditionedObject } from "../../../lib/model/kube-object";
import { isWellFormed, OWN_PREFIX, RULE_PREFIX } from "../../core/model/pod-behaviour";

export const SERIES_ANNOTATION = `${OWN_PREFIX}metrics`;

const LABEL = /([a-zA-Z_]\w*) *= *("(?:[^"\\]|\\.)*")/g;
const LINE = /^([\w:]+) *(?:\{(.*)\})? *(\S+)$/s;

/** The lines of well-formed text, with these labels added where a line does not have its own. */
function labelled(text: string, added: Record<string, string>): string[] {
  return text.split("\n").flatMap((line) => {
    const [, name, labels = "", value] = LINE.exec(line.trim()) ?? [];
    if (name === undefined) return [];
    const all = new Map([
      ...Object.entries(added).map(([key, each]) => [key, JSON.stringify(each)] as const),
      ...[...labels.matchAll(LABEL)].map(([, key, each]) => [key, each] as const),
    ]);
    // One label that Prometheus refuses would cost every pod its series.
    all.delete("__name__");
    return `${name}{${[...all].map((pair) => pair.join("=")).join(",")}} ${value ?? ""}\n`;
  });
}

/** The annotation's text if it is malformed. */
export function malformedSeries({ metadata }: ConditionedObject): string | undefined {
  const text = metadata.annotations?.[SERIES_ANNOTATION];
  return text === undefined || isWellFormed("metrics", text) ? undefined : text;
}

/** What a Service serves, or a pod. A pod that is still starting, or has ended, serves nothing. */
export function seriesOf(object: ConditionedObject): string {
  const { name, namespace = "", annotations = {} } = object.metadata;
  if (object.kind === "Pod" && conditionOf(object, "ContainersReady")?.status !== "True") return "";
  const text = [annotations[SERIES_ANNOTATION], annotations[`${RULE_PREFIX}metrics`]].find(
    (each) => each !== undefined && isWellFormed("metrics", each),
  );
  return labelled(text ?? "", { namespace, [object.kind.toLowerCase()]: name }).join("");
}
