import { isRecord, itemsOf, valueAt } from "../json";
import type { KubeObject, Manifest } from "../kube-object";
import { hashedName, safeName } from "../names";

/** Label on a unique ClusterRole: the namespace that it is unique to. */
const SCOPE_LABEL = "scalebed.dev/rbac-namespace";
const PRIVATE_PREFIX = "rbac.scalebed.dev/";

/** Keys that by custom are there for somebody's aggregated role, such as the cluster's `admin`. */
const INVITES_AGGREGATION = /aggregat|^rbac\./i;

function selectorsOf(role: Manifest): unknown[] {
  return itemsOf(valueAt(role, "aggregationRule", "clusterRoleSelectors"));
}

function keysIn(selector: unknown): unknown[] {
  const labels = valueAt(selector, "matchLabels");
  const expressions = itemsOf(valueAt(selector, "matchExpressions"));
  return [
    ...Object.keys(isRecord(labels) ? labels : {}),
    ...expressions.map((e) => valueAt(e, "key")),
  ];
}

/**
 * Gives a function that confines one of `roles` to them. Their aggregation labels get keys that no
 * outside selector knows, and their selectors also ask for the namespace's own label.
 */
export function confineAggregation(
  roles: readonly Manifest[],
  namespace: string,
): (role: Manifest) => Manifest {
  const selected = new Set(roles.flatMap(selectorsOf).flatMap(keysIn));
  const privateKey = (key: string): string => {
    if (key === SCOPE_LABEL || key.startsWith(PRIVATE_PREFIX)) return key;
    if (!selected.has(key) && !INVITES_AGGREGATION.test(key)) return key;
    return PRIVATE_PREFIX + hashedName([key.slice(key.indexOf("/") + 1), key, namespace]);
  };
  const confineLabels = (labels: unknown): Record<string, string> => {
    const entries = Object.entries(isRecord(labels) ? labels : {});
    const renamed = entries.map(([key, value]) => [privateKey(key), value as string] as const);
    return { ...Object.fromEntries(renamed), [SCOPE_LABEL]: safeName(namespace) };
  };
  const confineExpression = (expression: unknown): unknown =>
    isRecord(expression) && typeof expression.key === "string"
      ? { ...expression, key: privateKey(expression.key) }
      : expression;
  // To Kubernetes a null selector is an empty one, which would take in every role of the cluster.
  const confineSelector = (selector: unknown): unknown => {
    const expressions = itemsOf(valueAt(selector, "matchExpressions"));
    return {
      matchLabels: confineLabels(valueAt(selector, "matchLabels")),
      ...(expressions.length > 0 && { matchExpressions: expressions.map(confineExpression) }),
    };
  };
  return (role) => ({
    ...role,
    metadata: { ...role.metadata, labels: confineLabels(role.metadata.labels) },
    ...(selectorsOf(role).length > 0 && {
      aggregationRule: { clusterRoleSelectors: selectorsOf(role).map(confineSelector) },
    }),
  });
}

/**
 * Whether `live` is what Kubernetes left of the aggregated role `wanted`. The controller that fills such
 * a role may do so just after its deletion, which creates it again with nobody's marks.
 */
export function isAggregationRemnant(live: KubeObject, wanted: KubeObject): boolean {
  const writers = itemsOf(valueAt(live, "metadata", "managedFields")).map((entry) =>
    valueAt(entry, "manager"),
  );
  return (
    valueAt(wanted, "aggregationRule") !== undefined &&
    writers.every((writer) => writer === "clusterrole-aggregation-controller") &&
    [live.metadata.labels, live.metadata.annotations, valueAt(live, "aggregationRule")].every(
      (field) => field === undefined,
    )
  );
}
