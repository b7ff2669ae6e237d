// kwok's stages for the pods that annotations or rules speak of. Any other pod matches none of them.
import { mapValues } from "../../../../lib/model/json";
import { OWN_PREFIX, POD_SETTINGS, RULE_PREFIX } from "../../../core/model/pod-behaviour";
import { annotationsOf, idOf, jqRuleId, NO_RULE, RULE_ID, type PodRule } from "./pod-rules";
import {
  EXIT,
  json,
  MALFORMED_EVENT,
  MARK_REPORTED,
  METADATA,
  READY,
  REPORTED_PREFIX,
  RESTARTING,
  START,
  STARTING,
} from "./pod-templates";

export const KWOK_API = "kwok.x-k8s.io/v1alpha1";

const TEN_YEARS = 315_360_000;

/** jq functions of a pod. Its times are cut to whole seconds, so `wait` adds one in order not to be early. */
const DEFINITIONS = String.raw`
def patterns: ${JSON.stringify(mapValues(POD_SETTINGS, ({ pattern }) => pattern))};
def own($name): .metadata.annotations["${OWN_PREFIX}" + $name];
def valid($name): own($name) | strings | select(test(patterns[$name]));
def setting($name): valid($name) // .metadata.annotations["${RULE_PREFIX}" + $name];
def condition($type): first(.status.conditions[]? | select(.type == $type)) // {};
def seconds:
  if . == "forever" then ${TEN_YEARS}
  else [scan("([0-9.]+)([a-z]+)") | (.[0] | tonumber) * {ms: 0.001, s: 1, m: 60, h: 3600, d: 86400}[.[1]]] | add
  end;
def wait($seconds):
  if $seconds == 0 then "0s"
  else (condition("ContainersReady").lastTransitionTime | fromdate) + 1 + $seconds - now
    | "\([([., 0] | max), ${TEN_YEARS}] | min * 1000 | floor)ms"
  end;`;

/** In jq: the name of the stage that gives a pod its rule's settings, unless it has them. */
function ruleStage(rules: readonly PodRule[]): string {
  return `(${jqRuleId(rules)}) as $rule
| select($rule != (.metadata.annotations["${RULE_ID}"] // "${NO_RULE}")) | "rule-" + $rule`;
}

/**
 * In jq: the name of the next stage of a pod that has them. kwok would pick at random among several.
 * It is asked for every change of every pod, so it starts by dropping those that have no settings.
 */
function nextStage(rules: readonly PodRule[]): string {
  return `${DEFINITIONS}
select(any(.metadata.annotations // {} | keys[]; contains("${OWN_PREFIX}"))
  or any(.status.conditions[]?; .reason == "ContainersNotReady"))
| (setting("runs-for") // setting("exit-code")) as $hasEnd
| condition("ContainersReady") as $containers
| if [${ruleStage(rules)}] != [] then empty
  elif any((patterns | keys[]) as $name | own($name) != null and (valid($name) // null) == null
    and own($name) != .metadata.annotations["${REPORTED_PREFIX}" + $name]; .) then "malformed"
  elif .status.phase == "Succeeded" or .status.phase == "Failed" then empty
  elif .metadata.deletionTimestamp then select($hasEnd) | "exit"
  elif .status.phase == "Pending" then select(setting("starts-after")) | "start"
  elif $containers.message == "${RESTARTING}" then "start"
  elif $containers.message == "${STARTING}" then "ready"
  elif $hasEnd | not then empty
  elif $containers.status == "True" and condition("Ready").status == "False" then "ready"
  else "exit"
  end`;
}

const DELAYS: Record<string, string> = {
  // A kubelet's back-off: the first restart is prompt.
  start: `if .status.phase == "Pending" then "0s"
    else wait(.status.containerStatuses[0].restartCount | if . == 0 then 0.001 else [5 * pow(2; .), 300] | min end) end`,
  ready: `if condition("ContainersReady").status == "True" then "0s"
    else wait(setting("starts-after") // "0s" | seconds) end`,
  exit: `if .metadata.deletionTimestamp then "0s" else wait(setting("runs-for") // "forever" | seconds) end`,
};

/** The status subresource also takes annotations, and the webhooks for pods do not see it. */
const patch = (template: string): object => ({
  patch: { subresource: "status", type: "strategic", template },
});

export function podStages(rules: readonly PodRule[]): object[] {
  const ruleSteps = [...rules, undefined].map((rule): [string, object[]] => [
    `rule-${idOf(rule)}`,
    [patch(`${METADATA}\n  annotations: {{ ${json(annotationsOf(rule))} }}`)],
  ]);
  const stepsByName: Record<string, object[]> = {
    ...Object.fromEntries(ruleSteps),
    malformed: [{ apply: { template: MALFORMED_EVENT } }, patch(MARK_REPORTED)],
    start: [patch(START)],
    ready: [patch(READY)],
    exit: [patch(EXIT)],
  };
  const keyOf = (name: string): string => (name.startsWith("rule-") ? ruleStage : nextStage)(rules);
  return Object.entries(stepsByName).map(([name, steps]) => ({
    apiVersion: KWOK_API,
    kind: "Stage",
    metadata: { name: `scalebed-${name}` },
    spec: {
      resourceRef: { apiGroup: "v1", kind: "Pod" },
      selector: {
        matchExpressions: [{ jq: { key: keyOf(name), operator: "In", values: [name] } }],
      },
      // kwok's own stages weigh nothing, so they are played only when none of these matches.
      weight: 1,
      ...(DELAYS[name] && {
        delay: { durationFrom: { jq: { expression: `${DEFINITIONS}\n${DELAYS[name]}` } } },
      }),
      steps,
    },
  }));
}
