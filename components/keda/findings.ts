import {
  judgeScalers,
  lastTimeOf,
  latest,
  PATIENCE_MS,
  saying,
  spanOver,
  spellsOf,
  targetOf,
  textAt,
  Timeline,
  type Lens,
  type Life,
  type State,
  type Subject,
  type Trigger,
  type Verdict,
} from "../../diagnosis/model";
import { itemsOf, valueAt } from "../../lib/model/json";
import { conditionOf, describeObject, type KubeObject } from "../../lib/model/kube-object";
import { SCALED_OBJECT } from "../../lib/model/scalers";

const SCALERS = ["ScaledObject", "ScaledJob"];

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
  const standing = timeline.history.stateOf(life.object).trouble !== undefined || recent;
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

function stateOf(object: KubeObject): State | undefined {
  if (!SCALERS.includes(object.kind)) return undefined;
  return {
    active: conditionOf(object, "Active")?.status === "True",
    trouble: saying(object, "Fallback", "True") ?? saying(object, "Ready", "False", "Unknown"),
  };
}

function subjectOf(object: KubeObject): Subject | undefined {
  if (object.kind === "ScaledObject") return targetOf(object);
  const { namespace, labels } = object.metadata;
  const name = labels?.["scaledjob.keda.sh/name"];
  return name === undefined ? undefined : { kind: "ScaledJob", namespace, name };
}

/** How often an HPA asks. */
const HPA_PERIOD_SECONDS = 15;

function triggerOf(scaler: KubeObject, metric: string): Trigger | undefined {
  if (scaler.kind !== "ScaledObject") return undefined;
  // KEDA starts a metric's name with its trigger's position.
  const position = Number(/^s(\d+)-/.exec(metric)?.[1]);
  const name = valueAt(itemsOf(valueAt(scaler, "spec", "triggers"))[position], "name");
  const polling = Number(valueAt(scaler, "spec", "pollingInterval") ?? HPA_PERIOD_SECONDS);
  // KEDA counts every request that fails, so ours would bring the fallback on early.
  const mayAsk = valueAt(scaler, "spec", "fallback") === undefined;
  return {
    ...(typeof name === "string" && { name }),
    ...(mayAsk && { sampleEveryMs: 1000 * Math.max(1, Math.min(polling, HPA_PERIOD_SECONDS)) }),
  };
}

export const lens: Lens = {
  name: "keda",
  names: /keda|custom-metrics-autoscaler/,
  isShared: true,
  followed: SCALERS.map((kind) => ({ ...SCALED_OBJECT, kind })),
  listed: [{ ...SCALED_OBJECT, kind: "TriggerAuthentication" }],
  scalers: SCALERS,
  stateOf,
  subjectOf,
  triggerOf,
  marks: {
    legend: "KEDA",
    captions: {
      KEDAScaleTargetActivated: "activated",
      KEDAScaleTargetDeactivated: "deactivated",
      KEDAScalerFailed: "trigger failed",
      KEDAJobsCreated: "jobs created",
      ScaledObjectCheckFailed: "check failed",
      ScaledObjectPaused: "paused",
      ScaledObjectFallbackActivated: "fallback",
    },
    echoes: ["KEDAScalersStarted"],
  },
  findings: (timeline) =>
    judgeScalers(
      timeline,
      SCALERS,
      (life) => kedaFault(timeline, life) ?? kedaIdleness(timeline, life),
    ),
};
