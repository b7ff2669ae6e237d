import type { KubeObject } from "../../../lib/model/kube-object";
import { describeOwner, isOwnedBy, ownerOf, type Owner } from "./marks";

/** Annotation on a tenant's namespaces: the stacks that its own needs, as `project/stack,...`. */
export const STANDS_ON = "scalebed.dev/stands-on";

/** The stack whose file a pull request's stack is made from. */
export function baseOfPr({ project, stack }: Owner, pr: number): Owner | undefined {
  const suffix = `-pr-${pr}`;
  return stack.endsWith(suffix) ? { project, stack: stack.slice(0, -suffix.length) } : undefined;
}

/** The stack that a reference names: `stack`, `organization/stack` or `organization/project/stack`. */
export function referencedStack(reference: string, project: string): Owner {
  const parts = reference.split("/");
  return { project: parts.length === 3 ? (parts[1] ?? "") : project, stack: parts.at(-1) ?? "" };
}

/**
 * The stacks that would break if `owner` went, from the cluster's namespaces. Where it created the
 * cluster that is every other stack, and elsewhere those that say so.
 */
export function dependentsOf(
  owner: Owner,
  namespaces: readonly KubeObject[],
  { ownsCluster }: { ownsCluster: boolean },
): string[] {
  const dependents = namespaces.flatMap((namespace) => {
    const { deletionTimestamp, annotations } = namespace.metadata;
    const other = ownerOf(namespace);
    if (!other || deletionTimestamp || isOwnedBy(namespace, owner)) return [];
    const saysSo = annotations?.[STANDS_ON]?.split(",").includes(describeOwner(owner));
    return ownsCluster || saysSo ? [describeOwner(other)] : [];
  });
  return [...new Set(dependents)].sort();
}
