// Pulumi's steps are about URNs. People want to know what happens to objects, which outlive their URNs.
import type { OpMap, StepEventMetadata } from "@pulumi/pulumi/automation";
import type { ListedObject } from "../../components/core/live/prune";
import { isKept } from "../../components/core/model/consent";
import { annotationPath, Steering } from "../../components/core/model/edits";
import { itemsOf, valueAt } from "../../lib/model/json";
import { identityOf } from "../../lib/model/kinds";
import type { KubeObject } from "../../lib/model/kube-object";

/** A change that a run made, or in a preview would make. */
export interface Step {
  op: string;
  urn: string;
  /** The paths of the fields that differ. */
  fields: string[];
}

/** Resources that stand for nothing in a cluster. The last two are only in state of format 1. */
export function isBookkeeping(type: string): boolean {
  return /^pulumi-nodejs:dynamic\/scalebed:(Inventory|NamespaceDrain|NamespaceClaim|HpaRemoval)$/.test(
    type,
  );
}

const isObject = ({ type }: StepEventMetadata): boolean => type.startsWith("kubernetes:");
const objectIn = (step: StepEventMetadata): KubeObject =>
  (step.new ?? step.old)?.inputs as KubeObject;
const keyOf = (step: StepEventMetadata): string => `${step.provider} ${identityOf(objectIn(step))}`;

/** The objects that an inventory has listed as never to be deleted. */
function retainedBy({ type, old }: StepEventMetadata): string[] {
  const listed = type.endsWith(":Inventory")
    ? (itemsOf(valueAt(old?.inputs, "spec", "objects")) as ListedObject[])
    : [];
  return listed.flatMap((ref) => (ref.retained ? identityOf({ ...ref, metadata: ref }) : []));
}

function isRecreated({ op, old, new: now }: StepEventMetadata): boolean {
  const [before, after] = [old, now].map((state) =>
    valueAt(state?.inputs, ...annotationPath(Steering.incarnation)),
  );
  // Another provider of the same cluster takes an object over with an update.
  const isOnNewCluster = op !== "update" && old?.provider !== now?.provider;
  return isOnNewCluster || (after !== undefined && after !== before);
}

export const engineOp = ({ op }: StepEventMetadata): string =>
  op === "create-replacement" ? "replace" : op;

/** What each step means for the thing itself. Undefined for one that means nothing. */
export function meanings(steps: readonly StepEventMetadata[]): (string | undefined)[] {
  const having = (op: string): Map<string, StepEventMetadata> =>
    new Map(
      steps.filter((step) => isObject(step) && step.op === op).map((step) => [keyOf(step), step]),
    );
  const [created, deleted] = [having("create"), having("delete")];
  const retained = new Set(steps.flatMap(retainedBy));
  const stays = (object: KubeObject): boolean => isKept(object) || retained.has(identityOf(object));
  return steps.map((step) => {
    const op = engineOp(step);
    if (!isObject(step)) return isBookkeeping(step.type) ? undefined : op;
    if (op === "delete")
      return created.has(keyOf(step)) ? undefined : stays(objectIn(step)) ? "keep" : op;
    const old = op === "create" ? deleted.get(keyOf(step))?.old : step.old;
    if (!old) return op;
    return isRecreated({ ...step, old }) ? "replace" : "update";
  });
}

/** The run's steps, and the engine's counts corrected to match them. */
export function netChanges(
  events: readonly StepEventMetadata[],
  counts: OpMap,
): { steps: Step[]; changes: OpMap } {
  const changes = new Map(Object.entries(counts));
  const count = (op: string, by: number): unknown => changes.set(op, (changes.get(op) ?? 0) + by);
  const steps = meanings(events).flatMap((op, index): Step[] => {
    const event = events[index] as StepEventMetadata;
    count(engineOp(event), -1);
    if (op === undefined) return [];
    count(op, 1);
    const { urn, detailedDiff, diffs } = event;
    return [{ op, urn, fields: detailedDiff ? Object.keys(detailedDiff) : (diffs ?? []) }];
  });
  return { steps, changes: Object.fromEntries([...changes].filter(([, number]) => number > 0)) };
}
