import { conditionOf, describeObject } from "../../../lib/model/kube-object";
import { lastTimeOf, latest } from "../events";
import type { Life } from "../history";
import { PATIENCE_MS } from "../pending";
import type { Finding, Span } from "../report";
import { HPA_KIND, KEDA_SCALERS, numberAt, saying, stateOf, textAt } from "../states";
import { laneId, nameOf, subjectOf } from "../subjects";
import type { Timeline } from "../timeline";
import { spanOver } from "../wording";

const LAST_MOMENT_MS = 500;

type Verdict = Omit<Finding, "lanes">;

/** The spells in which the scaler reported a fault, each with its words. */
function spellsOf(timeline: Timeline, life: Life): (Span & { trouble: string })[] {
  const end = timeline.endOf(life);
  return life.changes.flatMap(({ at, state: { trouble } }, index) => {
    const to = Math.min(life.changes[index + 1]?.at ?? end, end);
    return trouble && at <= end ? [{ from: Math.max(at, timeline.span.from), to, trouble }] : [];
  });
}

function kedaFault(timeline: Timeline, life: Life): Verdict | undefined {
  const name = describeObject(life.object);
  const spells = spellsOf(timeline, life);
  const failures = timeline
    .eventsOn(life)
    .filter(({ reason }) => ["KEDAScalerFailed", "KEDAMetricSourceFailed"].includes(reason))
    .filter((event) => lastTimeOf(event) >= timeline.span.from);
  const failure = latest(failures, "KEDAScalerFailed", "KEDAMetricSourceFailed");
  // Each reconciliation calls it Ready again, until the next poll fails.
  const recent = failure && timeline.endOf(life) - lastTimeOf(failure) < PATIENCE_MS;
  const standing = stateOf(life.object).trouble !== undefined || recent;
  const lasting = spells.some(({ from, to }) => to - from >= PATIENCE_MS);
  if (!standing && !failure && !lasting) return undefined;
  const failed = failures.map((event) => ({
    from: Math.max(event.times[0] ?? 0, timeline.span.from),
    to: lastTimeOf(event),
  }));
  const trouble = spells.at(-1)?.trouble;
  const [code, title] = failure
    ? (["trigger-failing", `A trigger of ${name} ${standing ? "is failing" : "failed"}`] as const)
    : (["scaler-not-ready", `${name} ${standing ? "is" : "was for a time"} not ready`] as const);
  return {
    code,
    severity: standing ? "problem" : "warning",
    title,
    evidence: [
      ...(failure ? [{ source: "KEDA", says: failure.message }] : []),
      ...(trouble ? [{ source: "Its status", says: trouble }] : []),
    ],
    during: spanOver([...spells, ...failed]),
  };
}

function kedaIdleness(timeline: Timeline, life: Life): Verdict | undefined {
  const { object, changes } = life;
  const name = describeObject(object);
  const paused = saying(object, "Paused", "True");
  if (paused) {
    const evidence = [{ source: "Its status", says: paused }];
    return { code: "scaler-paused", severity: "warning", title: `${name} is paused`, evidence };
  }
  if (!conditionOf(object, "Ready")) {
    const age = timeline.endOf(life) - Date.parse(object.metadata.creationTimestamp ?? "");
    if (age < PATIENCE_MS) return undefined;
    return {
      code: "scaler-not-ready",
      severity: "problem",
      title: `KEDA has not looked at ${name}`,
      evidence: [],
      advice: "See whether KEDA's operator runs, and watches this namespace.",
    };
  }
  const lastActive = textAt(object, "status", "lastActiveTime");
  if (lastActive !== undefined || changes.some(({ state }) => state.active)) return undefined;
  const says = saying(object, "Active", "False");
  return {
    code: "trigger-never-active",
    severity: "note",
    title: `No trigger of ${name} was ever active`,
    evidence: says ? [{ source: "Its status", says }] : [],
    advice: "KEDA scales from 0 only once a metric is above its trigger's activation threshold.",
  };
}

function hpaFault(timeline: Timeline, life: Life): Verdict | undefined {
  const { object } = life;
  const says = stateOf(object).trouble;
  if (says) {
    const spells = spellsOf(timeline, life);
    return {
      code: "hpa-failing",
      severity: "problem",
      title: `The HPA of ${nameOf(subjectOf(object))} cannot scale it`,
      evidence: [{ source: "HPA", says }],
      during: spells.length > 0 ? spanOver(spells) : undefined,
    };
  }
  const limited = conditionOf(object, "ScalingLimited");
  if (limited?.status !== "True" || limited.reason !== "TooManyReplicas") return undefined;
  const max = numberAt(object, "spec", "maxReplicas") ?? 0;
  return {
    code: "replicas-at-max",
    severity: "warning",
    title: `${nameOf(subjectOf(object))} is held at its max of ${max} replicas`,
    evidence: [{ source: "HPA", says: limited.message ?? "" }],
  };
}

/** A suite that serves the metric itself takes it along when it ends. */
function inPerspective(verdict: Verdict, { changes, deletedAt }: Life, span: Span): Verdict {
  if (!verdict.during || verdict.during.from < span.to - LAST_MOMENT_MS) return verdict;
  // Seen only once, it may have been so for any length of time.
  if (changes.length === 1) return { ...verdict, during: undefined };
  const hadWorked = verdict.during.from - (changes[0]?.at ?? span.to) >= PATIENCE_MS;
  if (!hadWorked || deletedAt !== undefined) return verdict;
  return { ...verdict, severity: "note", title: `${verdict.title}, but only since the run ended` };
}

export function scalerFindings(timeline: Timeline): Finding[] {
  const judge = (kinds: string[], verdictOn: (life: Life) => Verdict | undefined): Finding[] =>
    timeline.history.of(...kinds).flatMap((life) => {
      const verdict = verdictOn(life);
      const lanes = [laneId(subjectOf(life.object))];
      return verdict ? [{ ...inPerspective(verdict, life, timeline.span), lanes }] : [];
    });
  const keda = judge(
    KEDA_SCALERS,
    (life) => kedaFault(timeline, life) ?? kedaIdleness(timeline, life),
  );
  // The HPA that KEDA made only repeats its ScaledObject's fault.
  const explained = new Set(keda.flatMap((f) => (f.severity === "problem" ? f.lanes : [])));
  const hpas = judge([HPA_KIND], (life) => hpaFault(timeline, life));
  return [...keda, ...hpas.filter(({ lanes }) => !lanes.some((lane) => explained.has(lane)))];
}
