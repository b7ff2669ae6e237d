import { ALLOW_REPLACE, TAKE_OVER } from "../../../components/core/model/consent";
import { RENEWAL_VARIABLE } from "../../../components/core/model/expiry";
import type { Drift } from "../../../components/core/model/health";
import { ScalebedError } from "../../../lib/model/errors";
import { exportState } from "../backend";
import { runEngine } from "../engine";
import type { EngineOptions } from "../interruption";
import type { Stack } from "../stack";
import { isEmpty, managedResource, resourcesOf, type StoredResource } from "../state";
import { findDeadClusters } from "./clusters";
import { differencesIn, driftIn, type Difference, type PlannedStep } from "./drift";
import { RefreshCheck } from "./refresh";

/** What every run of the engine gets. */
export const VARIABLES = {
  PULUMI_K8S_DELETE_UNREACHABLE: undefined,
  [RENEWAL_VARIABLE]: undefined,
  [ALLOW_REPLACE]: undefined,
  [TAKE_OVER]: undefined,
};

/** How a stack differs from what it declares. */
export interface Survey {
  drift: Drift[];
  differences: Difference[];
  /** With their secrets. */
  resources: StoredResource[];
  /** A cluster is dead, so nothing could be refreshed. */
  dead: boolean;
  /** URNs that no run may change. */
  exclude: string[];
}

/** Refreshes and previews in one run, which writes neither to state nor to a cluster. */
export async function survey(
  stack: Stack,
  options: EngineOptions & { repair?: boolean },
): Promise<Survey> {
  const state = await exportState(stack, { showSecrets: true });
  if (isEmpty(state)) {
    throw new ScalebedError(`The stack ${stack.name} is not up. Run: scalebed up ${stack.name}`);
  }
  const resources = resourcesOf(state);
  const deaths = await findDeadClusters(resources);
  const dead = deaths.length > 0;
  // The `--ttl` of the last `up` is not in the file, and another ttl would start the expiry anew.
  const exclude = [managedResource(state, "Expiry")?.urn].filter((urn) => urn !== undefined);

  const steps: PlannedStep[] = [];
  const check = new RefreshCheck(resources);
  if (!dead || options.repair) {
    await runEngine(
      stack,
      (pulumi, common) =>
        pulumi.preview({
          ...common,
          refresh: !dead,
          exclude,
          onEvent(event) {
            check.listening(common).onEvent?.(event);
            if (event.resourcePreEvent) steps.push(event.resourcePreEvent.metadata);
          },
        }),
      // A replacement that needs consent is drift to report. Only a repair is refused.
      { ...options, variables: { ...VARIABLES, [ALLOW_REPLACE]: "true" } },
    );
    // Events that got lost must not read as a stack with no drift.
    if (steps.length === 0) throw new ScalebedError("Pulumi's preview reported no resources.");
  }
  const differences = differencesIn(steps, new Set(resources.map(({ urn }) => urn)));
  if (!dead) {
    const deleted = differences.filter(({ drift }) => drift?.change === "deleted");
    await check.confirm(deleted.map(({ step }) => step.urn));
  }
  return { drift: dead ? deaths : driftIn(differences), differences, resources, dead, exclude };
}
