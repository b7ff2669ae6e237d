import * as pulumi from "@pulumi/pulumi";
import { isCrd } from "../lib/model/kinds";
import { groupOf, qualifiedName, type KubeObject } from "../lib/model/kube-object";
import { withMarks } from "../lib/model/marks";
import { hashedName } from "../lib/model/names";
import { HPA } from "../lib/model/scaled-objects";
import { inside, type Cluster } from "./clusters/cluster";
import { ManagedResource } from "./managed-resource";
import { currentOwner } from "./owner";
import type { HpaRemovalSpec } from "./providers/hpa-removal";

/** A Kubernetes object whose identity is known. Any other value in it may be an Output. */
export interface DeclaredObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, pulumi.Input<string>>;
    annotations?: Record<string, pulumi.Input<string | undefined>>;
    ownerReferences?: pulumi.Input<object[]>;
  };
  [field: string]: unknown;
}

export interface ObjectSetArgs {
  cluster: Cluster;
  objects: readonly DeclaredObject[];
  /** Starts the objects' resource names. Sets that share one can trade objects. Default: the set's name. */
  prefix?: string;
  /** Further options for single objects, such as `retainOnDelete` for CRDs. */
  optionsFor?: (object: DeclaredObject) => pulumi.CustomResourceOptions | undefined;
}

/** One Kubernetes object of any kind, under the type that the provider's own SDK gives it. */
export class ClusterObject extends pulumi.CustomResource {
  declare readonly metadata: pulumi.Output<{ name: string; namespace?: string; uid: string }>;
  readonly objectKind: string;

  constructor(name: string, object: DeclaredObject, options: pulumi.CustomResourceOptions) {
    const { apiVersion, kind } = object;
    const type = `kubernetes:${groupOf(apiVersion) ? apiVersion : `core/${apiVersion}`}:${kind}`;
    const secret = apiVersion === "v1" && kind === "Secret";
    const hidden = ["data", "stringData"].filter((field) => secret && object[field]);
    super(
      type,
      name,
      { ...object, ...Object.fromEntries(hidden.map((f) => [f, pulumi.secret(object[f])])) },
      pulumi.mergeOptions(
        options,
        secret ? { additionalSecretOutputs: ["data", "stringData"] } : {},
      ),
    );
    this.objectKind = kind;
  }
}

/** Kinds in the order of creation. Deletion runs the other way. */
const WAVES: readonly (readonly string[])[] = [
  ["Namespace", "CustomResourceDefinition", "PriorityClass"],
  [
    "ServiceAccount",
    "Secret",
    "ConfigMap",
    "ClusterRole",
    "Role",
    "ClusterRoleBinding",
    "RoleBinding",
  ],
  ["Service", "Deployment", "StatefulSet", "DaemonSet", "Job", "Pod", "PersistentVolumeClaim"],
];

/** The rest come last: custom resources, and the webhooks and APIServices that point at workloads. */
function waveOf({ kind }: DeclaredObject): number {
  const wave = WAVES.findIndex((kinds) => kinds.includes(kind));
  return wave === -1 ? WAVES.length : wave;
}

/**
 * The object with the stack's marks, and its one field manager. The provider's own are random, and
 * would conflict with that of a killed run. Two stacks that race for one name still do conflict.
 */
function asOurs(object: DeclaredObject): DeclaredObject & KubeObject {
  const owner = currentOwner();
  const annotations = {
    "pulumi.com/patchFieldManager": hashedName([owner.project, owner.stack]),
    ...object.metadata.annotations,
  };
  const managed = { ...object, metadata: { ...object.metadata, annotations } };
  return withMarks(managed as DeclaredObject & KubeObject, owner);
}

/** KEDA may adopt an HPA later, and then dropping it from the program must not delete it. */
function declareHpa(
  name: string,
  object: DeclaredObject,
  cluster: Cluster,
  options: pulumi.CustomResourceOptions,
): ClusterObject {
  const hpa = new ClusterObject(name, object, { ...options, retainOnDelete: true });
  const { name: hpaName, namespace } = object.metadata;
  new ManagedResource<HpaRemovalSpec>(
    "hpa-removal",
    name,
    { kubeconfig: cluster.kubeconfig, owner: currentOwner(), name: hpaName, namespace },
    { ...inside(cluster), parent: options.parent, dependsOn: hpa },
  );
  return hpa;
}

/**
 * Kubernetes objects from any source, each a Pulumi resource that carries our marks. An object's URN
 * depends only on its kind and name, so it survives a change of where its manifest comes from.
 */
export class ObjectSet extends pulumi.ComponentResource {
  readonly resources: ClusterObject[] = [];

  constructor(name: string, args: ObjectSetArgs, options?: pulumi.ComponentResourceOptions) {
    super("scalebed:index:ObjectSet", name, {}, options);
    const { cluster, objects, prefix = name, optionsFor } = args;
    // A component's `dependsOn` does not reach its children by itself.
    let earlier = options?.dependsOn;
    for (let wave = 0; wave <= WAVES.length; wave++) {
      const common = {
        ...inside(cluster),
        parent: this,
        dependsOn: earlier,
      };
      const declared = objects
        .filter((object) => waveOf(object) === wave)
        .map((object) => {
          const marked = asOurs(object);
          const resourceName = `${prefix}:${qualifiedName(marked)}`;
          const provider = (isCrd(marked) && cluster.crdProvider) || cluster.provider;
          const own = pulumi.mergeOptions({ ...common, provider }, optionsFor?.(object));
          if (object.kind !== HPA.kind) return new ClusterObject(resourceName, marked, own);
          return declareHpa(resourceName, marked, cluster, own);
        });
      if (declared.length > 0) earlier = declared;
      this.resources.push(...declared);
    }
    this.registerOutputs();
  }
}
