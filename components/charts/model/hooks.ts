// Helm's hooks. One that installation leaves in the cluster may hold data, so it is declared like any
// other object. The rest are run: Jobs and Pods, hooks that are deleted on success, and upgrade hooks.
import { groupKind, isCrd, isNamespace } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";

const HOOK = "helm.sh/hook";

export type HookPhase = "pre" | "post";
export type ReleaseEvent = "install" | "upgrade";

/** The hooks of one phase for each event, in the order in which they run. */
export type PhaseHooks = { phase: HookPhase } & Record<ReleaseEvent, Manifest[]>;

/** Objects that are applied together, and the hooks that run once they exist. */
export interface Stage {
  objects: Manifest[];
  hooks?: PhaseHooks;
  /** The stage holds the objects that are not hooks. Every release has one such stage. */
  isMain?: boolean;
}

function wordsOf({ metadata }: Manifest, annotation: string): string[] {
  const words: unknown = metadata.annotations?.[annotation];
  return typeof words === "string" ? (words.toLowerCase().match(/[\w-]+/g) ?? []) : [];
}

/** The events that the object is a hook for. None for an ordinary object. */
export function hookEvents(object: Manifest): string[] {
  return wordsOf(object, HOOK).map((event) => (event === "crd-install" ? "pre-install" : event));
}

export function isHook(object: Manifest): boolean {
  return hookEvents(object).length > 0;
}

export function isHookFor(object: Manifest, event: string): boolean {
  return hookEvents(object).some((each) => each === event || each.endsWith(`-${event}`));
}

export function isDeletedOn(hook: Manifest, outcome: "succeeded" | "failed"): boolean {
  return wordsOf(hook, `${HOOK}-delete-policy`).includes(`hook-${outcome}`);
}

/** Whether the hook runs to an end, which the next hook waits for. */
export function isTask(hook: Manifest): boolean {
  return ["Job.batch", "Pod"].includes(groupKind(hook));
}

/** Running a hook starts with deleting it, which for these kinds would lose data. */
function holdsData(object: Manifest): boolean {
  return isCrd(object) || isNamespace(object) || object.kind.startsWith("PersistentVolume");
}

/** Whether the object is a resource of the stack, rather than a hook that is run or left out. */
export function isDeclared(object: Manifest): boolean {
  if (!isHook(object)) return true;
  if (holdsData(object)) return isHookFor(object, "install") || isHookFor(object, "upgrade");
  return isHookFor(object, "install") && !isTask(object) && !isDeletedOn(object, "succeeded");
}

/** Whether the object is a hook that is run at that event. */
export function runsAt(object: Manifest, event: ReleaseEvent): boolean {
  return !isDeclared(object) && isHookFor(object, event);
}

function weightOf(hook: Manifest): number {
  return Math.trunc(Number(hook.metadata.annotations?.[`${HOOK}-weight`])) || 0;
}

/** Helm's order: by weight, then by name, and otherwise as rendered. */
function inOrder(hooks: readonly Manifest[]): Manifest[] {
  const byName = ({ metadata: a }: Manifest, { metadata: b }: Manifest): number =>
    Number(a.name > b.name) - Number(a.name < b.name);
  return hooks.toSorted((a, b) => weightOf(a) - weightOf(b) || byName(a, b));
}

export function phaseOf(object: Manifest): HookPhase | "main" {
  if (isCrd(object)) return "pre";
  if (!isHook(object)) return "main";
  return isHookFor(object, "pre-install") || isHookFor(object, "pre-upgrade") ? "pre" : "post";
}

/** The provider warns of hook annotations, which have done their work by now. */
function asOrdinary(object: Manifest): Manifest {
  if (!isHook(object)) return object;
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(
    ([key]) => !key.startsWith(HOOK),
  );
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(kept) } };
}

/** The order of Helm: CRDs, the hooks that come first, the chart's objects, the hooks that come last. */
export function stagesOf(
  declared: readonly Manifest[],
  hooks: Record<ReleaseEvent, readonly Manifest[]>,
): Stage[] {
  const { pre = [], main = [], post = [] } = Object.groupBy(declared, phaseOf);
  const stages: Stage[] = [];
  /** Adds the stage that runs a phase's hooks, and returns the objects that must wait for them. */
  const afterHooks = (phase: HookPhase, objects: Manifest[]): Manifest[] => {
    const at = (event: ReleaseEvent): Manifest[] =>
      inOrder(hooks[event].filter((hook) => isHookFor(hook, `${phase}-${event}`)));
    const [install, upgrade] = [at("install"), at("upgrade")];
    if (install.length + upgrade.length === 0) return objects;
    const heaviest = Math.max(...[...install, ...upgrade].map(weightOf));
    const early = objects.filter((object) => isCrd(object) || weightOf(object) <= heaviest);
    stages.push({ objects: early, hooks: { phase, install, upgrade } });
    return objects.filter((object) => !early.includes(object));
  };
  stages.push({ objects: [...afterHooks("pre", pre), ...main], isMain: true });
  const last = afterHooks("post", post);
  if (last.length > 0) stages.push({ objects: last });
  return stages.map((stage) => ({ ...stage, objects: stage.objects.map(asOrdinary) }));
}
