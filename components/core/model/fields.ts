// Who set which field of a live object, as Kubernetes records it in `metadata.managedFields`.
import { isDeepStrictEqual } from "node:util";
import { isRecord, itemsOf, valueAt } from "../../../lib/model/json";
import type { KubeObject, Manifest, OwnerReference } from "../../../lib/model/kube-object";

/** The annotation that names the field manager under which a stack applies an object. */
export const FIELD_MANAGER = "pulumi.com/patchFieldManager";

/** The programs that people edit with. Any other field manager is taken for a controller. */
const BY_HAND =
  /^(kubectl|pulumi|terraform|python|(oc|helm|k9s|curl|mozilla|node|node-fetch|undici|unknown|scalebed|openapi-generator|before-first-apply)$)/i;

/** Keys and positions. A position is one in the declared list, or -1 if that lacks the item. */
export type Path = readonly (string | number)[];

export interface Field {
  path: Path;
  setBy: "stack" | "person" | "controller";
  manager: string;
  declared: unknown;
  live: unknown;
}

type Place = Pick<Field, "path" | "declared" | "live">;

export function fieldManagerOf(object: unknown): string {
  return String(valueAt(object, "metadata", "annotations", FIELD_MANAGER));
}

/** A declared item may leave out a key that has a default, as a port does its protocol. */
function positionOf(list: unknown, keys: Record<string, unknown>): number {
  return itemsOf(list).findIndex((item) =>
    Object.entries(keys).every(([key, value]) => (valueAt(item, key) ?? value) === value),
  );
}

/** `f:NAME` is a key of a map, and `k:{...}` an item of a list. Items of a set never conflict. */
function stepInto({ path, declared, live }: Place, step: string): Place | undefined {
  const name = step.slice(2);
  if (step.startsWith("f:"))
    return { path: [...path, name], declared: valueAt(declared, name), live: valueAt(live, name) };
  if (!step.startsWith("k:")) return undefined;
  const keys = JSON.parse(name) as Record<string, unknown>;
  const position = positionOf(declared, keys);
  return {
    path: [...path, position],
    declared: valueAt(declared, position),
    live: valueAt(live, positionOf(live, keys)),
  };
}

function leavesOf(fields: unknown, place: Place): Place[] {
  const steps = Object.entries(isRecord(fields) ? fields : {});
  if (steps.length === 0) return [place];
  return steps.flatMap(([step, inner]) => {
    const next = stepInto(place, step);
    return next ? leavesOf(inner, next) : [];
  });
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => key === path[index]);
}

/** A Secret's `stringData` is stored as `data`. */
function asStored(declared: Manifest): Manifest {
  if (declared.kind !== "Secret" || !isRecord(declared.stringData)) return declared;
  const encoded = Object.entries(declared.stringData).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString("base64")] as const,
  );
  return { ...declared, data: { ...(declared.data as object), ...Object.fromEntries(encoded) } };
}

/** Each field that somebody has set on the live object, beside what is declared for it. */
export function fieldsOf(declared: Manifest, live: KubeObject): Field[] {
  const stack = fieldManagerOf(declared);
  const root = { path: [], declared: asStored(declared), live };
  const all = itemsOf(valueAt(live, "metadata", "managedFields")).flatMap((entry) => {
    const manager = String(valueAt(entry, "manager"));
    // Pulumi updates a CRD without applying it, and Kubernetes counts that as another manager.
    const isOurs = manager === stack && valueAt(entry, "operation") === "Apply";
    const other = manager === stack || BY_HAND.test(manager) ? "person" : "controller";
    const setBy: Field["setBy"] = isOurs ? "stack" : other;
    return leavesOf(valueAt(entry, "fieldsV1"), root).map((leaf) => ({ ...leaf, setBy, manager }));
  });
  // Whoever created a map empty is listed for it, but holds none of its keys.
  const isMereContainer = ({ path, live: value }: Field): boolean =>
    isRecord(value) &&
    (Object.keys(value).length === 0 ||
      all.some((other) => other.path.length > path.length && startsWith(other.path, path)));
  return all.filter((field) => !isMereContainer(field));
}

export function differs({ declared, live }: Field): boolean {
  return !isDeepStrictEqual(declared, live);
}

/** The declared fields that somebody else has set to another value. */
export function conflictsIn(fields: readonly Field[], setBy: Field["setBy"]): Field[] {
  return fields.filter(
    (each) => each.setBy === setBy && each.declared !== undefined && differs(each),
  );
}

function isWithin(declared: unknown, live: unknown): boolean {
  if (typeof declared !== "object" || declared === null) return (declared ?? live) === live;
  return Object.entries(declared).every(([key, inner]) => isWithin(inner, valueAt(live, key)));
}

/** False only when applying the object is certain to leave the live one as it is, metadata apart. */
export function mayChange(declared: Manifest, live: KubeObject): boolean {
  const { apiVersion, metadata, stringData, ...content } = asStored(declared);
  const isDropped = (field: Field): boolean =>
    field.setBy === "stack" &&
    !["metadata", "stringData"].includes(String(field.path[0])) &&
    differs(field);
  return !isWithin(content, live) || fieldsOf(declared, live).some(isDropped);
}

/** The controller that has adopted the object. One that the stack itself declared does not count. */
export function controllerOf(live: KubeObject): OwnerReference | undefined {
  const applied = itemsOf(valueAt(live, "metadata", "managedFields"))
    .filter((entry) => valueAt(entry, "manager") === fieldManagerOf(live))
    .map((entry) => JSON.stringify(valueAt(entry, "fieldsV1", "f:metadata", "f:ownerReferences")))
    .join();
  return live.metadata.ownerReferences?.find(
    ({ controller, uid }) => controller && !applied.includes(uid),
  );
}
