import { itemsOf, valueAt } from "./json";
import { groupOf, type KubeObject, type Manifest } from "./kube-object";

export const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
} as const;
export const SECRET = { apiVersion: "v1", kind: "Secret" } as const;
export const SERVICE = { apiVersion: "v1", kind: "Service" } as const;

/** A kind that a cluster serves at one version. */
export interface ServedKind {
  apiVersion: string;
  kind: string;
  namespaced: boolean;
}

/** For each API version: its namespaced kinds, then its cluster-wide ones. */
const STABLE_APIS: Record<string, [string, string]> = {
  v1: [
    "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate " +
      "ReplicationController ResourceQuota Secret Service ServiceAccount",
    "Namespace Node PersistentVolume",
  ],
  "admissionregistration.k8s.io/v1": [
    "",
    "MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy " +
      "ValidatingAdmissionPolicyBinding",
  ],
  "apiextensions.k8s.io/v1": ["", "CustomResourceDefinition"],
  "apiregistration.k8s.io/v1": ["", "APIService"],
  "apps/v1": ["ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""],
  "autoscaling/v2": ["HorizontalPodAutoscaler", ""],
  "autoscaling/v1": ["HorizontalPodAutoscaler", ""],
  "batch/v1": ["CronJob Job", ""],
  "certificates.k8s.io/v1": ["", "CertificateSigningRequest"],
  "coordination.k8s.io/v1": ["Lease", ""],
  "discovery.k8s.io/v1": ["EndpointSlice", ""],
  "flowcontrol.apiserver.k8s.io/v1": ["", "FlowSchema PriorityLevelConfiguration"],
  "networking.k8s.io/v1": ["Ingress NetworkPolicy", "IngressClass"],
  "node.k8s.io/v1": ["", "RuntimeClass"],
  "policy/v1": ["PodDisruptionBudget", ""],
  "rbac.authorization.k8s.io/v1": ["Role RoleBinding", "ClusterRole ClusterRoleBinding"],
  "scheduling.k8s.io/v1": ["", "PriorityClass"],
  "storage.k8s.io/v1": ["CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment"],
};

/** What every supported Kubernetes serves. */
export const BUILT_IN_KINDS: readonly ServedKind[] = Object.entries(STABLE_APIS).flatMap(
  ([apiVersion, lists]) =>
    lists.flatMap((list, index) =>
      (list.match(/\w+/g) ?? []).map((kind) => ({ apiVersion, kind, namespaced: index === 0 })),
    ),
);

type Typed = Pick<KubeObject, "apiVersion" | "kind">;

/** `Deployment.apps`, or `Pod`: a kind whatever its version. */
export function groupKind({ apiVersion, kind }: Typed): string {
  return [kind, groupOf(apiVersion)].filter(Boolean).join(".");
}

/** Equal for two manifests exactly when they describe the same object. */
export function identityOf(object: KubeObject): string {
  return [groupKind(object), object.metadata.namespace ?? "", object.metadata.name].join("/");
}

export function isCrd(object: Typed): boolean {
  return groupKind(object) === "CustomResourceDefinition.apiextensions.k8s.io";
}

export function isNamespace(object: Typed): boolean {
  return groupKind(object) === "Namespace";
}

/** The kinds that the CRDs among the objects add. */
export function kindsDefinedBy(objects: readonly Manifest[]): ServedKind[] {
  return objects.filter(isCrd).flatMap(({ spec }) =>
    itemsOf(valueAt(spec, "versions"))
      .filter((version) => valueAt(version, "served") !== false)
      .map((version) => ({
        apiVersion: `${String(valueAt(spec, "group"))}/${String(valueAt(version, "name"))}`,
        kind: String(valueAt(spec, "names", "kind")),
        namespaced: valueAt(spec, "scope") !== "Cluster",
      })),
  );
}

/** The kinds as a chart's `.Capabilities.APIVersions` lists them: `apps/v1`, `apps/v1/Deployment`. */
export function apiVersionsOf(kinds: readonly ServedKind[]): string[] {
  return [
    ...new Set(kinds.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`])),
  ];
}

/**
 * The objects with a namespace on exactly those that can have one. A kind counts as namespaced
 * unless Kubernetes, a CRD among the objects or `known` says otherwise.
 */
export function inNamespace(
  objects: readonly Manifest[],
  namespace: string,
  known: readonly ServedKind[] = [],
): Manifest[] {
  const kinds = [...BUILT_IN_KINDS, ...kindsDefinedBy(objects), ...known];
  const clusterWide = new Set(kinds.filter((kind) => !kind.namespaced).map(groupKind));
  return objects.map((object) => {
    const { namespace: given = namespace, ...metadata } = object.metadata;
    const scope = clusterWide.has(groupKind(object)) ? {} : { namespace: given };
    return { ...object, metadata: { ...metadata, ...scope } };
  });
}

export const NAMESPACE = { apiVersion: "v1", kind: "Namespace" } as const;

/** Whether the cluster makes the namespace itself. */
export function isSystemNamespace(name: string, openShift = false): boolean {
  return (
    name === "default" || name.startsWith("kube-") || (openShift && /^openshift(-|$)/.test(name))
  );
}
