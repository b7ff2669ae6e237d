import type { Kind, KubeClient } from "../../../lib/kube/client";
import { NAMESPACE } from "../../../lib/model/kinds";
import type { KubeObject } from "../../../lib/model/kube-object";
import { isOwnedBy, ownerSelector, type Owner } from "../../core/model/marks";

const core = (kind: string): Kind => ({ apiVersion: "keda.sh/v1alpha1", kind });
const eventing = (kind: string): Kind => ({ apiVersion: "eventing.keda.sh/v1alpha1", kind });

export const NAMESPACED_KEDA_KINDS: readonly Kind[] = [
  core("ScaledObject"),
  core("ScaledJob"),
  core("TriggerAuthentication"),
  eventing("CloudEventSource"),
];

export const KEDA_KINDS: readonly Kind[] = [
  ...NAMESPACED_KEDA_KINDS,
  core("ClusterTriggerAuthentication"),
  eventing("ClusterCloudEventSource"),
];

/** KEDA objects that are neither the stack's nor in its namespaces: an uninstall would break them. */
export async function foreignKedaObjects(client: KubeClient, owner: Owner): Promise<KubeObject[]> {
  const [namespaces, objects] = await Promise.all([
    client.list({ ...NAMESPACE, labelSelector: ownerSelector(owner) }),
    Promise.all(KEDA_KINDS.map((kind) => client.list(kind))),
  ]);
  const ours = new Set(
    namespaces.filter((each) => isOwnedBy(each, owner)).map(({ metadata }) => metadata.name),
  );
  return objects
    .flat()
    .filter((object) => !isOwnedBy(object, owner) && !ours.has(object.metadata.namespace ?? ""));
}
