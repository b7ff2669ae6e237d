// What counts as the same object under Scalebed and under Helm.
import { isDeepStrictEqual } from "node:util";
import { nameOf } from "./history";
import { belongsTo } from "./releases";
import { NAMESPACE } from "./shapes";

/** Labels and annotations with which a tool or Kubernetes keeps its own books. */
const BOOKKEEPING =
  /^(scalebed\.dev\/|pulumi\.com\/|meta\.helm\.sh\/|helm\.sh\/hook|app\.kubernetes\.io\/managed-by$|(deployment|pv)\.kubernetes\.io\/)/;
const UID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

/** One release's live objects, by kind and name. */
export type Snapshot = Map<string, any>;

export function snapshotOf(objects: readonly any[], namespace: string): Snapshot {
  const own = objects.filter((object) => belongsTo(object, namespace));
  return new Map(own.map((object) => [nameOf(object).replaceAll(namespace, NAMESPACE), object]));
}

function declaredPart(record: object = {}): object {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !BOOKKEEPING.test(key)));
}

function comparable(key: string, value: any): unknown {
  if (key === "nodePort" || (/^clusterIPs?$/.test(key) && String(value) !== "None"))
    return "allocated";
  // As for the container, the last variable of a name counts.
  if (key === "env") return [...new Map(value.map((each: any) => [each.name, each])).values()];
  return value;
}

/** The whole object with its defaults, less what must differ between two copies. */
export function contentOf({ metadata, ...rest }: any, namespace: string): unknown {
  const { labels, annotations, ownerReferences, finalizers } = metadata;
  const kept = {
    labels: declaredPart(labels),
    annotations: declaredPart(annotations),
    ownerReferences,
    finalizers,
  };
  const text = JSON.stringify({ ...rest, metadata: kept, status: undefined }, comparable);
  return JSON.parse(text.replaceAll(namespace, "NAMESPACE").replace(UID, "UID"));
}

/** Each path at which two values differ, with both values. */
export function differingFields(one: any, other: any, path = ""): [string, string, string][] {
  if (isDeepStrictEqual(one, other)) return [];
  if ([one, other].some((value) => typeof value !== "object" || value === null))
    return [[path.slice(1), JSON.stringify(one) ?? "unset", JSON.stringify(other) ?? "unset"]];
  return Object.keys({ ...one, ...other }).flatMap((key) =>
    differingFields(one[key], other[key], `${path}.${key}`),
  );
}

/** What an upgrade did to an object. */
export function fateOf(
  before: any,
  after: any,
): "absent" | "created" | "deleted" | "kept" | "replaced" {
  if (!before) return after ? "created" : "absent";
  if (!after) return "deleted";
  return before.metadata.uid === after.metadata.uid ? "kept" : "replaced";
}
