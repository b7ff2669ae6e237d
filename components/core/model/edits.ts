// How a declared object is changed, just before it is applied, to fit the live one.
import { isRecord, valueAt } from "../../../lib/model/json";
import { isCrd } from "../../../lib/model/kinds";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";
import { conflictsIn, fieldManagerOf, fieldsOf, startsWith, type Field, type Path } from "./fields";
import { originOfObject } from "./marks";

/** Annotations that steer Pulumi's provider, which compares an object only with its own state. */
export const Steering = {
  /** New whenever the object has to be created. Pulumi is told to replace an object when this changes. */
  incarnation: "scalebed.dev/incarnation",
  /** New whenever somebody has edited a declared field, so that the object is applied again. */
  restored: "scalebed.dev/restored",
  /** A digest of Pulumi's `replacementTrigger`. When that changes, the object is deleted first. */
  trigger: "scalebed.dev/trigger",
  force: "pulumi.com/patchForce",
} as const;

export const REPLICAS: Path = ["spec", "replicas"];

/** Sets a value. Without one, it leaves the field out. */
export interface Edit {
  path: Path;
  value?: unknown;
}

export interface Fit {
  edits: Edit[];
  /** Fields whose difference from Pulumi's state is no reason for an update. */
  ignored: Path[];
}

export function annotationPath(key: string): Path {
  return ["metadata", "annotations", key];
}

/** As Pulumi's options and diffs write a path. */
export function pathText(path: Path): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^[a-z]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(step).join("").replace(/^\./, "");
}

/**
 * The value with the edits made, and without keys whose value is null. YAML gives null for a key that
 * a template left empty, and Helm creates the object without it.
 *
 * @param open Maps a value that is not plain data yet, and returns undefined for any other.
 */
export function edited(
  value: unknown,
  edits: readonly Edit[],
  open: (value: unknown, edit: (inner: unknown) => unknown) => unknown = () => undefined,
): unknown {
  if (typeof value !== "object" || value === null) return value;
  const opened = open(value, (inner) => edited(inner, edits, open));
  if (opened !== undefined) return opened;
  const child = (key: string | number, inner: unknown): unknown => {
    const below = edits
      .filter(({ path }) => path[0] === key)
      .map((edit) => ({ ...edit, path: edit.path.slice(1) }));
    const here = below.find(({ path }) => path.length === 0);
    return here ? here.value : edited(inner, below, open);
  };
  if (Array.isArray(value))
    return value.map((item, index) => child(index, item)).filter((item) => item !== undefined);
  const keys = new Set([...Object.keys(value), ...edits.map(({ path }) => String(path[0]))]);
  const entries = [...keys].map((key) => [key, child(key, valueAt(value, key)) ?? undefined]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

export interface Circumstances {
  /** Fields that the program has told Pulumi to leave alone, as its options write them. */
  ignoreChanges: readonly string[];
  /** An HPA scales the object. */
  isAutoscaled: boolean;
  /** The controller that had adopted the object is gone, so its fields return to the stack. */
  isReclaimed: boolean;
}

const isReplicas = ({ path }: Field): boolean => startsWith(path, REPLICAS);

/** Pulumi can ignore a field only if no list and no key with a dot leads to it. */
const isIgnorable = (path: Path): boolean => /^[\w.]+$/.test(pathText(path));

/** A Secret's `data` may have been declared as `stringData`. */
function declaredPath(declared: Manifest, path: Path): Path {
  const asText = ["stringData", ...path.slice(1)];
  return path[0] === "data" && valueAt(declared, ...asText) !== undefined ? asText : path;
}

/** Leaves to controllers the fields that they have taken over. */
function yielding(declared: Manifest, fields: readonly Field[]): Fit {
  // A count that equals ours now may not by the time that the object is applied.
  const counts = fields.filter((field) => field.setBy === "controller" && isReplicas(field));
  const taken = [...new Set([...conflictsIn(fields, "controller"), ...counts])];
  // Pulumi replaces a CRD's whole content, so a field that is left out would be erased.
  if (isCrd(declared))
    return { edits: taken.map(({ path, live }) => ({ path, value: live })), ignored: [] };
  const paths = taken.map(({ path }) => declaredPath(declared, path));
  return { edits: paths.map((path) => ({ path })), ignored: paths.filter(isIgnorable) };
}

/** Kubernetes would reset a count that we stop declaring to 1, until the HPA next looks. */
function keptCount(declared: Manifest, fields: readonly Field[]): Edit[] {
  const holders = fields.filter(isReplicas);
  const isDropped = isRecord(declared.spec) && declared.spec.replicas === undefined;
  const [only] = holders.every(({ setBy }) => setBy === "stack") ? holders : [];
  return isDropped && only ? [{ path: REPLICAS, value: only.live }] : [];
}

/** Takes back what was edited by hand, as `helm upgrade` does, or by a stack of the same name. */
function restoring(
  declared: Manifest,
  live: KubeObject,
  fields: readonly Field[],
  conflicts: readonly Field[],
): Edit[] {
  const { annotations = {}, resourceVersion } = live.metadata;
  const isOursToo = ({ path }: Field): boolean =>
    fields.some((field) => field.manager === fieldManagerOf(live) && startsWith(field.path, path));
  const origin = originOfObject(declared);
  const isAsWeLeftIt = conflicts.every(isOursToo) && (originOfObject(live) ?? origin) === origin;
  // Each stays once it is set, since dropping it would be one more update.
  const values = {
    [Steering.force]: conflicts.length > 0 ? "true" : annotations[Steering.force],
    [Steering.restored]: isAsWeLeftIt ? annotations[Steering.restored] : resourceVersion,
  };
  return Object.entries(values).flatMap(([key, value]) =>
    value ? { path: annotationPath(key), value } : [],
  );
}

/** How to apply an object over the live one, so that the update neither fails nor undoes a controller's work. */
export function fitToLive(declared: Manifest, live: KubeObject, circumstances: Circumstances): Fit {
  const { ignoreChanges, isAutoscaled, isReclaimed } = circumstances;
  const fields = fieldsOf(declared, live).map((field): Field =>
    isReclaimed && field.setBy === "controller" ? { ...field, setBy: "person" } : field,
  );
  const { edits, ignored } = yielding(declared, fields);
  const isLeftAlone = ({ path }: Field): boolean =>
    edits.some((edit) => startsWith(path, edit.path)) ||
    path.some((_, index) => ignoreChanges.includes(pathText(path.slice(0, index + 1))));
  const byHand = conflictsIn(fields, "person").filter((field) => !isLeftAlone(field));
  const incarnation = live.metadata.annotations?.[Steering.incarnation];
  return {
    edits: [
      ...edits,
      ...(isAutoscaled ? keptCount(declared, fields) : []),
      ...restoring(declared, live, fields, byHand),
      { path: annotationPath(Steering.incarnation), value: incarnation },
    ],
    ignored,
  };
}

/** A merge patch that removes what the controller which adopted the object has added to it. */
export function withoutAdopter(declared: Manifest, live: KubeObject): object {
  const fields = fieldsOf(declared, live).filter(({ setBy }) => setBy === "controller");
  const adopter = fields.find(({ path }) =>
    startsWith(path, ["metadata", "ownerReferences"]),
  )?.manager;
  const patch: Record<string, unknown> = {};
  for (const { path, manager } of fields) {
    // Whole maps go, such as a policy of which only a shell would be left.
    const added = path.slice(
      0,
      path.findIndex((_, index) => valueAt(declared, ...path.slice(0, index + 1)) === undefined) +
        1,
    );
    if (manager !== adopter || path[0] === "status" || path[1] === "ownerReferences") continue;
    if (added.length === 0 || added.some((key) => typeof key === "number")) continue;
    const parent = added
      .slice(0, -1)
      .reduce((map, key) => (map[key] ??= {}) as typeof patch, patch);
    parent[added.at(-1) ?? ""] = null;
  }
  return patch;
}
