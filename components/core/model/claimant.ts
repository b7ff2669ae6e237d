import type { KubeObject } from "../../../lib/model/kube-object";
import { describeOwner, ownerOf } from "./marks";

/** Who an object belongs to, as far as its metadata tells. Completes "belongs to ...". */
export function claimantOf({ metadata }: Pick<KubeObject, "metadata">): string {
  const owner = ownerOf({ metadata });
  if (owner) return `the Scalebed stack ${describeOwner(owner)}`;
  const { annotations = {}, labels = {}, ownerReferences: [parent] = [] } = metadata;
  const release = annotations["meta.helm.sh/release-name"];
  if (release) {
    return `the Helm release ${release} in namespace ${annotations["meta.helm.sh/release-namespace"] ?? "default"}`;
  }
  if (parent) return `${parent.kind} ${parent.name}`;
  return (
    annotations["openshift.io/requester"] ??
    labels["app.kubernetes.io/managed-by"] ??
    "someone who left no owner's mark on it"
  );
}
