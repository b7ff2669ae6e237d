// Reads the steps of a refreshed preview as drift.
import type { StepEventMetadata } from "@pulumi/pulumi/automation";
import { driftedFields, grownLists } from "../../../components/core/model/drift";
import type { Drift } from "../../../components/core/model/health";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";
import { describeUrn } from "../progress";
import { isBookkeeping } from "../steps";

export type PlannedStep = StepEventMetadata;

export interface Difference {
  step: PlannedStep;
  /** Undefined when all that differs is a controller's to set. */
  drift?: Drift;
}

const OPERATIONS = ["same", "create", "update", "replace", "delete"];

const isDynamic = ({ type }: PlannedStep): boolean => type.startsWith("pulumi-nodejs:");

/** Whether this is the one step that says what becomes of a real resource. */
function isOfResource(step: PlannedStep): boolean {
  const isReal = (step.new ?? step.old)?.custom === true && !step.type.startsWith("pulumi:");
  return isReal && !isBookkeeping(step.type) && OPERATIONS.includes(step.op);
}

function differenceIn(step: PlannedStep, stored: ReadonlySet<string>): Difference[] {
  const { op, urn, type, detailedDiff, diffs } = step;
  const drift = (change: Drift["change"], more?: Partial<Drift>): Drift => ({
    object: describeUrn(urn),
    urn,
    change,
    fields: [],
    ...more,
  });
  const only = (found: Drift): Difference[] => [{ step, drift: found }];
  if (op === "create") return only(drift(stored.has(urn) ? "deleted" : "added"));
  if (op === "delete") return only(drift("removed"));

  const live = step.old?.outputs ?? {};
  if (isDynamic(step)) {
    if (op === "same") return [];
    const problem: unknown = live.problem;
    return only(typeof problem === "string" ? drift("broken", { problem }) : drift("edited"));
  }
  const seen = op === "same" ? [] : detailedDiff ? Object.keys(detailedDiff) : (diffs ?? []);
  if (!type.startsWith("kubernetes:"))
    return op === "same" ? [] : only(drift("edited", { fields: seen.sort() }));
  const declared = (step.new?.inputs ?? {}) as Manifest;
  const differing = [...new Set([...seen, ...grownLists(declared, live)])];
  if (op === "same" && differing.length === 0) return [];
  const fields = driftedFields(differing, declared, live as KubeObject).sort();
  const isDrift = fields.length > 0 || differing.length === 0;
  return [{ step, drift: isDrift ? drift("edited", { fields }) : undefined }];
}

/** @param stored The URNs that state held before the refresh. */
export function differencesIn(
  steps: readonly PlannedStep[],
  stored: ReadonlySet<string>,
): Difference[] {
  return steps.filter(isOfResource).flatMap((step) => differenceIn(step, stored));
}

/** A healthy resource of ours runs again after what it depends on, which is then the one to name. */
export function driftIn(differences: readonly Difference[]): Drift[] {
  const causes = differences.filter(
    ({ step, drift }) => drift && !(isDynamic(step) && drift.change === "edited"),
  );
  return (causes.length > 0 ? causes : differences)
    .flatMap(({ drift }) => drift ?? [])
    .sort((a, b) => a.object.localeCompare(b.object));
}
