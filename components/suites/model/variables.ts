import { refuseFaults, type Fault } from "../../../lib/model/errors";
import { clusterAutoscalerVariables } from "./cluster-autoscaler";
import { kueueVariables } from "./kueue";
import { llmdVariables } from "./llm-d";
import type { Suite, SuiteFacts } from "./suite";
import { describeBadReference, fillTemplate } from "./templates";

const PRESET_VARIABLES: Record<
  NonNullable<Suite["preset"]>,
  (facts: SuiteFacts) => Record<string, string>
> = {
  "llm-d": llmdVariables,
  kueue: ({ outputs }) => kueueVariables(outputs),
  "cluster-autoscaler": ({ outputs }) => clusterAutoscalerVariables(outputs),
};

export function presetVariables(facts: SuiteFacts): Record<string, string> {
  const { preset } = facts.suite;
  return preset ? PRESET_VARIABLES[preset](facts) : {};
}

/** The references in `env` that name none of these outputs. Paths start inside the suite's section. */
export function referenceFaults({ env = {} }: Suite, outputs: object): Fault[] {
  return Object.entries(env).flatMap(([name, template]) =>
    fillTemplate(template, outputs).bad.map((bad) => ({
      path: ["env", name],
      message: describeBadReference(bad),
    })),
  );
}

export function ownVariables({ suite, outputs }: SuiteFacts): Record<string, string> {
  refuseFaults(referenceFaults(suite, outputs));
  return Object.fromEntries(
    Object.entries(suite.env ?? {}).map(([name, template]) => [
      name,
      fillTemplate(template, outputs).text,
    ]),
  );
}
