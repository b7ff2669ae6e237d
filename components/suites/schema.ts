import { z } from "zod";
import { DEFAULT_POOL_DETECTION, PRESETS } from "./model/suite";
import { duration, flag, oneOf, section, text, variableName, wholeNumber } from "../core/schema";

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
