import { say } from "../../../lib/host/say";
import { ScalebedError } from "../../../lib/model/errors";
import { runEngine, type EngineOptions } from "../engine";
import { settlePendingOperations } from "../pending";
import { describeUrn } from "../progress";
import type { Stack } from "../stack";
import type { PlannedStep } from "./drift";
import { refreshState } from "./refresh";
import { VARIABLES, type Survey } from "./survey";

const CLOUD_CLUSTER = /:(ManagedCluster|OpenShiftCluster)$/;

/** The step in words, if it is too much for a run that nobody watches. */
function forbidden({ op, type, urn }: PlannedStep): string | undefined {
  const holdsMachines = type.startsWith("azure-native:") || type.endsWith(":MachineSet");
  const isForbidden =
    op === "delete" ||
    (op === "replace" && holdsMachines) ||
    (op === "create" && CLOUD_CLUSTER.test(type));
  return isForbidden ? `${op} ${describeUrn(urn)}` : undefined;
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
