import { isRecord, itemsOf } from "../json";
import { groupOf, type KubeObject, type Manifest } from "../kube-object";
import { confineAggregation } from "./aggregation";
import { RBAC_GROUP } from "./api";
import { uniqueRbacName } from "./names";

/** Annotation on a renamed object: the name that its manifest gave it. */
export const ORIGINAL_NAME = "scalebed.dev/original-name";

/** Old names to new ones. */
type Renames = ReadonlyMap<unknown, string>;

function isRbac(object: KubeObject, ...kinds: string[]): boolean {
  return groupOf(object.apiVersion) === RBAC_GROUP && kinds.includes(object.kind);
}

export function isClusterRbac(object: KubeObject): boolean {
  return isRbac(object, "ClusterRole", "ClusterRoleBinding");
}

function isUniqueAlready({ metadata }: KubeObject, namespace: string): boolean {
  const original: unknown = metadata.annotations?.[ORIGINAL_NAME];
  return typeof original === "string" && uniqueRbacName(original, namespace) === metadata.name;
}

function renamesOf(objects: readonly Manifest[], kind: string, namespace: string): Renames {
  const names = objects
    .filter((object) => isRbac(object, kind) && !isUniqueAlready(object, namespace))
    .map(({ metadata }) => metadata.name);
  return new Map(names.map((name) => [name, uniqueRbacName(name, namespace)]));
}

function renamed(object: Manifest, renames: Renames): Manifest {
  const { name, annotations } = object.metadata;
  const unique = renames.get(name);
  if (unique === undefined) return object;
  const metadata = { name: unique, annotations: { ...annotations, [ORIGINAL_NAME]: name } };
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

function followRoleRef(binding: Manifest, roles: Renames): Manifest {
  const { roleRef } = binding;
  if (!isRecord(roleRef) || roleRef.kind !== "ClusterRole" || !roles.has(roleRef.name))
    return binding;
  return { ...binding, roleRef: { ...roleRef, name: roles.get(roleRef.name) } };
}

/** The rule, or the rules that it splits into, with `resourceNames` that follow the renames. */
function followNames(rule: unknown, byResource: ReadonlyMap<unknown, Renames>): unknown[] {
  if (!isRecord(rule) || !itemsOf(rule.apiGroups).some((g) => g === RBAC_GROUP || g === "*"))
    return [rule];
  const names = itemsOf(rule.resourceNames);
  const resources = itemsOf(rule.resources);
  if (resources.includes("*")) {
    // The old names still mean objects of every other kind, so they stay.
    const added = [...byResource.values()].flatMap((renames) =>
      names.flatMap((n) => renames.get(n) ?? []),
    );
    return [
      added.length > 0 ? { ...rule, resourceNames: [...new Set([...names, ...added])] } : rule,
    ];
  }
  const affected = resources.filter((resource) =>
    names.some((n) => byResource.get(resource)?.has(n)),
  );
  if (affected.length === 0) return [rule];
  const rest = resources.filter((resource) => !affected.includes(resource));
  return [
    ...affected.map((resource) => ({
      ...rule,
      resources: [resource],
      resourceNames: names.map((name) => byResource.get(resource)?.get(name) ?? name),
    })),
    ...(rest.length > 0 ? [{ ...rule, resources: rest }] : []),
  ];
}

/** Gives the function that `withUniqueRbac` applies to each of `objects`. */
export function rbacRewriter(
  objects: readonly Manifest[],
  namespace: string,
): (object: Manifest) => Manifest {
  const roles = renamesOf(objects, "ClusterRole", namespace);
  const bindings = renamesOf(objects, "ClusterRoleBinding", namespace);
  const byResource = new Map([
    ["clusterroles", roles],
    ["clusterrolebindings", bindings],
  ]);
  const confine = confineAggregation(
    objects.filter((object) => isRbac(object, "ClusterRole")),
    namespace,
  );
  const followRules = (role: Manifest): Manifest =>
    Array.isArray(role.rules)
      ? { ...role, rules: role.rules.flatMap((rule) => followNames(rule, byResource)) }
      : role;
  return (object) => {
    if (isRbac(object, "ClusterRole")) return confine(followRules(renamed(object, roles)));
    if (isRbac(object, "ClusterRoleBinding"))
      return followRoleRef(renamed(object, bindings), roles);
    if (isRbac(object, "RoleBinding")) return followRoleRef(object, roles);
    return isRbac(object, "Role") ? followRules(object) : object;
  };
}

/**
 * The objects with their ClusterRoles and ClusterRoleBindings made unique to a namespace. Whatever
 * refers to those follows, and references to any other role stay. Doing it twice changes nothing.
 */
export function withUniqueRbac(objects: readonly Manifest[], namespace: string): Manifest[] {
  return objects.map(rbacRewriter(objects, namespace));
}
