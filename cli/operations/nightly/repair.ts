import { say } from "../../../lib/host/say";
import { ScalebedError } from "../../../lib/model/errors";
import { PLATFORMS } from "../../../program/platforms";
import { runEngine } from "../engine";
import type { EngineOptions } from "../interruption";
import { settlePendingOperations } from "../pending";
import { describeUrn } from "../progress";
import type { Stack } from "../stack";
import type { PlannedStep } from "./drift";
import { refreshState } from "./refresh";
import { VARIABLES, type Survey } from "./survey";

/** The step in words, if it is too much for a run that nobody watches. */
function forbidden(step: PlannedStep): string | undefined {
  const isForbidden =
    step.op === "delete" || Object.values(PLATFORMS).some((each) => each.needsSupervision?.(step));
  return isForbidden ? `${step.op} ${describeUrn(step.urn)}` : undefined;
}

/** Restores what the survey found, or else changes nothing and says why. */
export async function repair(stack: Stack, found: Survey, options: EngineOptions): Promise<void> {
  const refused = found.differences.flatMap(({ step }) => forbidden(step) ?? []);
  if (refused.length > 0) {
    throw new ScalebedError(
      `Nothing was repaired, because that would ${refused.join(", ")}. If that is wanted, run: scalebed up ${stack.name}`,
    );
  }
  const { exclude } = found;
  await stack.remember({ unfinished: true });
  if (!found.dead) await refreshState(stack, { ...options, variables: VARIABLES, exclude });
  const { sawPendingOperations } = await runEngine(
    stack,
    (pulumi, common) => pulumi.up({ ...common, exclude }),
    { ...options, variables: VARIABLES },
  );
  if (sawPendingOperations) await settlePendingOperations(stack, options.onProgress ?? say);
  await stack.remember({ unfinished: undefined });
}
