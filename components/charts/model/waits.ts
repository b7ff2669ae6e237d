import { InputError } from "../../../lib/model/errors";
import { valueAt } from "../../../lib/model/json";
import { groupKind, isCrd, type ServedKind } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";
import { WORKLOAD_KINDS } from "../../../lib/model/readiness";
import type { ReleaseArgs, WaitArgs } from "./args";

export interface Wait extends WaitArgs {
  apiVersion: string;
}

function waitForObject({ apiVersion, kind, metadata }: Manifest): Wait {
  const { name, namespace } = metadata;
  return { apiVersion, kind, name, ...(namespace !== undefined && { namespace }) };
}

/** A hook must end, not merely start. */
export function waitForTask(task: Manifest): Wait {
  return { ...waitForObject(task), ...(task.kind === "Pod" && { condition: "Succeeded" }) };
}

function isRunningWorkload(object: Manifest): boolean {
  const held =
    valueAt(object, "spec", "suspend") === true || valueAt(object, "spec", "paused") === true;
  return (
    !held && [...WORKLOAD_KINDS, "APIService.apiregistration.k8s.io"].includes(groupKind(object))
  );
}

function resolve(
  wait: WaitArgs,
  objects: readonly Manifest[],
  namespace: string,
  kinds: readonly ServedKind[],
): Wait {
  const isOfKind = ({ apiVersion, kind }: Omit<ServedKind, "namespaced">): boolean =>
    kind.toLowerCase() === wait.kind.toLowerCase() &&
    apiVersion === (wait.apiVersion ?? apiVersion);
  const own = objects
    .filter(isOfKind)
    .map(waitForObject)
    .find(
      (object) =>
        object.name === wait.name && object.namespace === (wait.namespace ?? object.namespace),
    );
  const condition = wait.condition !== undefined && { condition: wait.condition };
  if (own) return { ...own, ...condition };
  const known = kinds.find(isOfKind);
  const { apiVersion, kind } = known ?? objects.find(isOfKind) ?? wait;
  if (apiVersion === undefined) {
    const message = `${wait.kind} is not a kind that Kubernetes or this stack defines. Check the spelling, or give its apiVersion.`;
    throw new InputError([{ path: ["waitFor"], message }]);
  }
  const scope = known?.namespaced !== false && { namespace: wait.namespace ?? namespace };
  return { apiVersion, kind, name: wait.name, ...scope, ...condition };
}

/** What must be ready before a release is. That always includes its CRDs. */
export function waitsOf(
  { waitFor = ["workloads"] }: ReleaseArgs,
  objects: readonly Manifest[],
  namespace: string,
  kinds: readonly ServedKind[],
): Wait[] {
  const asked = waitFor.flatMap((wait) =>
    wait === "workloads"
      ? objects.filter(isRunningWorkload).map(waitForObject)
      : resolve(wait, objects, namespace, kinds),
  );
  return [...objects.filter(isCrd).map(waitForObject), ...asked];
}
