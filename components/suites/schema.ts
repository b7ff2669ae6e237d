import { z } from "zod";
import type { Fault } from "../../lib/model/errors";
import { valueAt } from "../../lib/model/json";
import type { StackOutputs } from "../core/model/outputs";
import { duration, flag, oneOf, section, text, variableName, wholeNumber } from "../core/schema";
import { DEFAULT_POOL_DETECTION, PRESETS } from "./model/suite";
import { referenceFaults } from "./model/variables";

const { wait, retries, interval } = DEFAULT_POOL_DETECTION;

/** Scalebed exports these itself, and finds its own state by them. */
const RESERVED = /^(PATH|KUBECONFIG|PULUMI_.*|SCALEBED_.*)$/;

export const suiteSection = section({
  preset: oneOf(PRESETS)
    .optional()
    .describe("Exports the variables that this project's suite reads."),
  env: z
    .record(
      variableName.refine(
        (name) => !RESERVED.test(name),
        "must not be PATH or KUBECONFIG, or start with PULUMI_ or SCALEBED_",
      ),
      text,
    )
    .optional()
    .describe('Further variables. A value may name outputs, such as "{{keda.namespace}}".'),
  inferencePool: section({
    wait: flag.default(wait).describe("Keep looking until there is one."),
    retries: wholeNumber(1, 1000).default(retries).describe("How many times to look when waiting."),
    interval: duration.default(interval).describe("The time between two looks."),
  })
    .optional()
    .describe("How the llm-d preset finds the API group of the InferencePools."),
});

interface SuiteStack {
  suite?: z.output<typeof suiteSection>;
  kueue?: { wiring: string; workers: object };
}

function kueueSuits({ kueue }: SuiteStack): boolean {
  return (
    kueue !== undefined && (kueue.wiring === "none" || Object.keys(kueue.workers).length === 0)
  );
}

/** @param outputs Those that the stack will have. Only their keys matter. */
export function suiteFaults(
  spec: SuiteStack,
  outputs: Partial<Record<keyof StackOutputs, unknown>>,
): Fault[] {
  const { suite } = spec;
  if (!suite) return [];
  const faults = referenceFaults(suite, outputs);
  if (suite.preset === "cluster-autoscaler" && !valueAt(outputs, "azure", "identity")) {
    const message =
      "cluster-autoscaler needs platform aks, with autoscaler.mode self-hosted or identity-only.";
    faults.push({ path: ["preset"], message });
  }
  if (suite.preset === "kueue" && !kueueSuits(spec)) {
    const message =
      "kueue needs scalebed:kueue, with wiring none if it has workers: the suite joins them itself.";
    faults.push({ path: ["preset"], message });
  }
  if (suite.inferencePool && suite.preset !== "llm-d") {
    faults.push({
      path: ["inferencePool"],
      message: "is for the preset llm-d. Set that preset, or remove it.",
    });
  }
  return faults;
}
