// Values that a chart makes up anew each time it is rendered: passwords, certificates, times.
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../lib/model/errors";
import { isRecord, valueAt } from "../../../lib/model/json";
import { identityOf } from "../../../lib/model/kinds";
import { describeObject, type Manifest } from "../../../lib/model/kube-object";

/** Values by their place: an object's identity and the keys down to the value, as JSON. */
export type Generated = Record<string, unknown>;

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function differences(one: unknown, other: unknown, path: string[]): [string[], unknown][] {
  if (isDeepStrictEqual(one, other)) return [];
  if (!isContainer(one) || !isContainer(other)) return [[path, one]];
  if (!isDeepStrictEqual(Object.keys(one).sort(), Object.keys(other).sort())) return [[path, one]];
  return Object.keys(one).flatMap((key) => differences(one[key], other[key], [...path, key]));
}

/** The objects that each of two renderings has exactly once. A hook may be repeated, or have a random name. */
export function withTwins(first: readonly Manifest[], second: readonly Manifest[]): Manifest[] {
  const isOnceIn = (objects: readonly Manifest[], identity: string): boolean =>
    objects.filter((object) => identityOf(object) === identity).length === 1;
  return first.filter((object) =>
    [first, second].every((objects) => isOnceIn(objects, identityOf(object))),
  );
}

/** The values of one rendering that a second one does not repeat. */
export function generatedValues(
  first: readonly Manifest[],
  second: readonly Manifest[],
): Generated {
  const twins = new Map(second.map((object) => [identityOf(object), object]));
  const entries = first.flatMap((object) => {
    const identity = identityOf(object);
    return differences(object, twins.get(identity), []).map(([path, value]): [string, unknown] => {
      if (path.length >= (path[0] === "metadata" ? 3 : 1))
        return [JSON.stringify([identity, ...path]), value];
      throw new InputError(
        `${describeObject(object)} has another name or other keys each time the chart is rendered, ` +
          "so every run would replace it. Set the chart's value that fixes them, or that turns the object off.",
      );
    });
  });
  return Object.fromEntries(entries);
}

export function identityAt(place: string): string {
  return (JSON.parse(place) as string[])[0] ?? "";
}

/** Kubernetes stores a Secret's `stringData` encoded, in `data`. */
function withStringData(object: Manifest): Manifest {
  if (object.kind !== "Secret" || !isRecord(object.data) || object.stringData) return object;
  const decoded = Object.entries(object.data).map(([key, value]) => [
    key,
    Buffer.from(String(value), "base64").toString(),
  ]);
  return { ...object, stringData: Object.fromEntries(decoded) as object };
}

/** What the objects, live or rendered, have at the places of the generated values. */
export function generatedIn(objects: readonly Manifest[], generated: Generated): Generated {
  const byIdentity = new Map(objects.map((each) => [identityOf(each), withStringData(each)]));
  const entries = Object.entries(generated).flatMap(([place, sample]): [string, unknown][] => {
    const [identity = "", ...path] = JSON.parse(place) as string[];
    const value = valueAt(byIdentity.get(identity), ...path);
    return typeof value === typeof sample ? [[place, value]] : [];
  });
  return Object.fromEntries(entries);
}

/** The object with `replacement(place)` for each of its generated values. */
export function replaceGenerated(
  object: Manifest,
  generated: Generated,
  replacement: (place: string) => unknown,
): Manifest {
  const identity = identityOf(object);
  const replace = (value: unknown, [key, ...rest]: string[], place: string): unknown => {
    if (key === undefined) return replacement(place);
    if (Array.isArray(value) && Number(key) < value.length)
      return value.with(Number(key), replace(value[Number(key)], rest, place));
    return isRecord(value) ? { ...value, [key]: replace(value[key], rest, place) } : value;
  };
  return Object.keys(generated).reduce((result, place) => {
    const [owner, ...path] = JSON.parse(place) as string[];
    return owner === identity ? (replace(result, path, place) as Manifest) : result;
  }, object);
}
