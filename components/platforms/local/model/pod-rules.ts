import { shortHash } from "../../../../lib/model/names";
import { RULE_PREFIX, type PodSetting } from "../../../core/model/pod-behaviour";

/** What the pods that match do, unless their annotations say otherwise. */
export interface PodRule {
  /** All that is given must hold. */
  match: {
    /** Text in a container's command or arguments, such as `"netexec"`. */
    argsContain?: string;
    /** That container's image, such as `"vllm/*"`. */
    image?: string;
    labels?: Record<string, string>;
    namespace?: string;
  };
  /** What the pod uses, such as `"400m"`. Default `"1m"`. */
  cpu?: string;
  /** Such as `"1Gi"`. Default `"1Mi"`. */
  memory?: string;
  /** Series for Prometheus, such as `'queue_depth{model="a"} 7'`. */
  metrics?: string;
  /** The time until it is Ready, such as `"45s"`. Default: none. */
  startsAfter?: string;
  /** The time from then until its containers exit, such as `"30s"` or `"forever"`. */
  runsFor?: string;
  /** Default 0. Without `runsFor`, it applies when the pod is deleted. */
  exitCode?: number;
}

/** The annotation that says whose settings a pod has been given. */
export const RULE_ID = `${RULE_PREFIX}id`;

export const NO_RULE = "none";

/** It stands for the rule's settings, so that running pods are given those of an edited rule. */
export function idOf(rule: PodRule | undefined): string {
  return rule ? shortHash([JSON.stringify(settingsOf(rule))]) : NO_RULE;
}

function settingsOf(rule: PodRule | undefined): Record<PodSetting, string | undefined> {
  return {
    cpu: rule?.cpu,
    memory: rule?.memory,
    metrics: rule?.metrics,
    "starts-after": rule?.startsAfter,
    "runs-for": rule?.runsFor,
    "exit-code": rule?.exitCode?.toString(),
  };
}

/** The patch of a pod's annotations that gives it the rule's settings, and removes any others. */
export function annotationsOf(rule: PodRule | undefined): Record<string, string | null> {
  const entries = Object.entries(settingsOf(rule)).map(
    ([name, value]) => [RULE_PREFIX + name, value ?? null] as const,
  );
  return { ...Object.fromEntries(entries), [RULE_ID]: rule ? idOf(rule) : null };
}

function globPattern(glob: string): string {
  const literals = glob.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return `^${literals.join(".*")}$`;
}

/** A JSON string is also a jq string, so the user's text stays text. */
const quoted = JSON.stringify;

function jqCondition({
  argsContain = "",
  image = "*",
  labels,
  namespace,
}: PodRule["match"]): string {
  const commandLine = `(.command // []) + (.args // []) | join(" ")`;
  return [
    ...(namespace === undefined ? [] : [`.metadata.namespace == ${quoted(namespace)}`]),
    ...Object.entries(labels ?? {})
      .sort()
      .map(([key, value]) => `.metadata.labels[${quoted(key)}] == ${quoted(value)}`),
    `any(.spec.containers[]; (${commandLine} | contains(${quoted(argsContain)}))
      and (.image | test(${quoted(globPattern(image))})))`,
  ].join(" and ");
}

/** The jq expression for the id of the first rule that a pod matches. */
export function jqRuleId(rules: readonly PodRule[]): string {
  return rules.reduceRight(
    (rest, rule) => `if ${jqCondition(rule.match)} then ${quoted(idOf(rule))} else ${rest} end`,
    quoted(NO_RULE),
  );
}
