// What a pod does on a cluster whose pods execute nothing, as its annotations say it.

const NUMBER = String.raw`\d{1,9}(\.\d{1,9})?`;
const QUANTITY = `${NUMBER}(m|[kMGT]|[KMGT]i)?`;
const DURATION = `(${NUMBER}(ms|s|m|h|d))+`;

const LABEL = String.raw`[a-zA-Z_]\w* *= *"([^"\\\n]|\\[\\"n])*" *`;
const LABELS = String.raw`\{ *(${LABEL}(, *${LABEL})*(, *)?)?\}`;
const SAMPLE = String.raw`([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?|[-+]?Inf|NaN)`;
const LINE = String.raw` *(#[^\n]*|[a-zA-Z_:][\w:]*( *${LABELS} *| +)${SAMPLE} *)?`;

/** By the annotation's name. JavaScript and Go must read each pattern alike. */
export const POD_SETTINGS = {
  cpu: { pattern: `^${QUANTITY}$`, allowed: "a quantity such as 400m or 2" },
  memory: { pattern: `^${QUANTITY}$`, allowed: "a quantity such as 512Mi or 1Gi" },
  metrics: {
    pattern: String.raw`^${LINE}(\n${LINE})*$`,
    allowed: 'series in the text format of Prometheus, such as queue_depth{model="a"} 7',
  },
  "starts-after": { pattern: `^${DURATION}$`, allowed: "a duration such as 45s or 1m30s" },
  "runs-for": {
    pattern: `^(${DURATION}|forever)$`,
    allowed: "a duration such as 30s or 0s, or forever",
  },
  "exit-code": {
    pattern: String.raw`^(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$`,
    allowed: "a whole number from 0 to 255",
  },
};

export type PodSetting = keyof typeof POD_SETTINGS;

/** Starts the annotations that users write. */
export const OWN_PREFIX = "scalebed.dev/";

/** Starts the annotations in which a pod is given the settings of the rule that it matches. */
export const RULE_PREFIX = "rule.scalebed.dev/";

/** The reason of the event that a malformed annotation gives. */
export const MALFORMED_REASON = "InvalidAnnotation";

/** The annotation of a node that says where its kubelet has the usage of pods. */
export const USAGE_PATH_ANNOTATION = "metrics.k8s.io/resource-metrics-path";

export function isWellFormed(setting: PodSetting, value: string): boolean {
  return new RegExp(POD_SETTINGS[setting].pattern).test(value);
}
