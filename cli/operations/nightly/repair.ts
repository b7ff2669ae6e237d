import { say } from "../../../lib/host/say";
import { refOf } from "../../../lib/kube/client";
import { fieldManagerOf, withoutFields } from "../../../lib/model/drift";
import { ScalebedError } from "../../../lib/model/errors";
import type { Manifest } from "../../../lib/model/kube-object";
import { runEngine, type EngineOptions } from "../engine";
import { settlePendingOperations } from "../pending";
import { describeUrn } from "../progress";
import type { Stack } from "../stack";
import { revealed } from "../state";
import { clientOf, providerOf } from "./clusters";
import type { Difference, PlannedStep } from "./drift";
import { refreshState } from "./refresh";
import { VARIABLES, type Survey } from "./survey";

const CLOUD_CLUSTER = /:(ManagedCluster|OpenShiftCluster)$/;

/** What an event shows in place of a secret, and of a value that is not known yet. */
const MASKS = /\[secret\]|4dabf18193072939515e22adb298388d|04da6b54-80e4-46f7-96ec-b56ff0331ba9/;

/** The step in words, if it is too much for a run that nobody watches. */
function forbidden({ op, type, urn }: PlannedStep): string | undefined {
  const holdsMachines = type.startsWith("azure-native:") || type.endsWith(":MachineSet");
  const isForbidden =
    op === "delete" ||
    (op === "replace" && holdsMachines) ||
    (op === "create" && CLOUD_CLUSTER.test(type));
  return isForbidden ? `${op} ${describeUrn(urn)}` : undefined;
}

/** Applies one object as the provider does, but without the fields that are a controller's. */
async function reapply({ step, byRight }: Difference, { resources }: Survey): Promise<void> {
  const stored = resources.find(({ urn }) => urn === step.urn);
  const client = clientOf(providerOf(stored, resources));
  const declared = step.new?.inputs;
  const inputs = MASKS.test(JSON.stringify(declared)) ? revealed(stored?.inputs) : declared;
  const body = withoutFields(inputs as Manifest, byRight) as Manifest;
  await client.connection.text("PATCH", await client.pathOf(refOf(body)), {
    body,
    headers: { "content-type": "application/apply-patch+yaml" },
    query: { fieldManager: fieldManagerOf(body), force: "true" },
  });
}

/** Restores what the survey found, or else changes nothing and says why. */
export async function repair(stack: Stack, found: Survey, options: EngineOptions): Promise<void> {
  const refused = found.differences.flatMap(({ step }) => forbidden(step) ?? []);
  if (refused.length > 0) {
    throw new ScalebedError(
      `Nothing was repaired, because that would ${refused.join(", ")}. If that is wanted, run: scalebed up ${stack.name}`,
    );
  }
  const inPlace = found.differences.filter(({ step }) => !found.dead && step.op !== "replace");
  const spared = inPlace.filter(({ byRight }) => byRight.length > 0);
  for (const each of inPlace) {
    if (each.drift && (each.hidden || spared.includes(each))) await reapply(each, found);
  }

  const exclude = [...found.exclude, ...spared.map(({ step }) => step.urn)];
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
