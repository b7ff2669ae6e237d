// `--set PATH=VALUE`, with paths as `pulumi config set --path` writes them.
import { LIMITS, PREFIX } from "../../components/core/model/stack";
import { InputError } from "../../lib/model/errors";
import { isRecord, valueAt } from "../../lib/model/json";
import { decoded, NAMESPACE } from "./config-keys";
import { RESERVED_KEY, structuralFaults, TOO_DEEP } from "./hazards";
import { isEncrypted } from "./secrets";
import { setAt, type Block, type Path } from "./tree";
import { visible } from "./wording";

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const STEP = new RegExp(
  String.raw`\[(\d{1,9})\]|\.?\[(${QUOTED})\]|\.(${QUOTED})|\.((?:[^.[\]="'\\]|\\\.)+)`,
  "y",
);
const FORM = `Write PATH=VALUE, such as cluster.pools.gpu.max=3 or 'cluster.pools.gpu.labels["example.com/team"]=ml'.`;

export interface Override {
  /** From a full key of the config, such as `scalebed:cluster`. */
  path: Path;
  value: unknown;
}

function refuse(path: Path, message: string): never {
  throw new InputError([{ location: "--set", path, message }]);
}

function unquoted(key: string): string {
  return key.startsWith('"') ? key.slice(1, -1).replace(/\\(.)/g, "$1") : key.slice(1, -1);
}

export function parseOverride(argument: string): Override {
  const text = argument.startsWith("[") ? argument : `.${argument}`;
  const steps: (string | number)[] = [];
  let end = 0;
  for (STEP.lastIndex = 0; steps.length <= LIMITS.nesting; end = STEP.lastIndex) {
    const [step, index, inBrackets, inQuotes, bare = ""] = STEP.exec(text) ?? [];
    if (step === undefined) break;
    const quoted = inBrackets ?? inQuotes;
    if (index !== undefined) steps.push(Number(index));
    else steps.push(quoted === undefined ? bare.trim().replaceAll("\\.", ".") : unquoted(quoted));
  }
  const [first, ...rest] = steps;
  if (steps.length > LIMITS.nesting) refuse(steps.slice(0, 3), TOO_DEEP);
  if (typeof first !== "string" || text[end] !== "=" || steps.includes("")) {
    // What follows the equals sign may be a credential.
    refuse([], `cannot read "${visible(argument.replace(/=.*/s, "=..."))}". ${FORM}`);
  }
  const path = [first.includes(":") ? first : PREFIX + first, ...rest];
  if (steps.includes("__proto__")) refuse(path, RESERVED_KEY);
  if (first === NAMESPACE)
    refuse(steps, `the prefix ends in a colon, as in ${PREFIX}cluster, and may be left out.`);
  const value = valueOf(text.slice(end + 1));
  const [unfit] = structuralFaults(value, path);
  if (unfit) refuse(unfit.path, unfit.message);
  return { path, value };
}

/** As with Pulumi, only booleans and whole numbers stop being text, so `1.30` keeps its zero. */
function valueOf(text: string): unknown {
  if (/^(true|false|null|0|-?[1-9]\d{0,14})$/.test(text)) return JSON.parse(text);
  return /^"[^"]*"$/.test(text) ? text.slice(1, -1) : decoded(text);
}

/** Sets the value in the config, and makes the blocks and lists on the way to it. */
export function applyOverride(config: Block, { path, value }: Override): void {
  const walked: (string | number)[] = [];
  for (const step of path) {
    let parent = valueAt(config, ...walked);
    if (parent === undefined || parent === null || parent === "") {
      parent = typeof step === "number" ? [] : {};
      setAt(config, walked, parent);
    }
    if (Array.isArray(parent)) {
      if (!/^(0|[1-9]\d*)$/.test(String(step)) || Number(step) > parent.length) {
        refuse(
          walked,
          `is a list of ${parent.length}. Give a position from [0] to [${parent.length}].`,
        );
      }
    } else if (!isRecord(parent) || isEncrypted(parent)) {
      refuse(
        walked,
        `is a single value, so it has no "${visible(String(step))}". Set it as a whole.`,
      );
    } else if (typeof step === "number") {
      refuse(walked, "is a block of keys, not a list. Name a key.");
    }
    walked.push(step);
  }
  setAt(config, path, value);
}
