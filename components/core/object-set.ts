import * as pulumi from "@pulumi/pulumi";
import { isCrd } from "../../lib/model/kinds";
import { groupOf, qualifiedName, type KubeObject } from "../../lib/model/kube-object";
import { hashedName } from "../../lib/model/names";
import { inside, type Cluster } from "./cluster";
import { FIELD_MANAGER } from "./model/fields";
import { withMarks } from "./model/marks";
import { inWaves } from "./model/order";
import { Inventory } from "./objects/inventory";
import { isPlaced } from "./objects/placement";
import { transformLast } from "./objects/sdk-internals";
import { currentInstance } from "./owner";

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

/** The same, in a namespace that may be an Output too. */
export interface ObjectInput {
  apiVersion: string;
  kind: string;
  metadata: Omit<DeclaredObject["metadata"], "namespace"> & { namespace?: pulumi.Input<string> };
  [field: string]: unknown;
}

export interface ObjectSetArgs {
  /** The cluster that gets the objects. Required. */
  cluster: Cluster;
  /** The objects. Their API versions, kinds and names must be plain strings. Required. */
  objects: readonly ObjectInput[];
  /** Starts the objects' resource names. Default: the set's name. */
  prefix?: string;
  /** Further options for single objects, such as `retainOnDelete` for CRDs. It is not shown a namespace that is an Output. Default: none. */
  optionsFor?: (object: DeclaredObject) => pulumi.CustomResourceOptions | undefined;
}

/** One Kubernetes object of any kind, under the type that the provider's own SDK gives it. */
export class ClusterObject extends pulumi.CustomResource {
  declare readonly metadata: pulumi.Output<{ name: string; namespace?: string; uid: string }>;
  readonly objectKind: string;

  constructor(name: string, object: ObjectInput, options: pulumi.CustomResourceOptions) {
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

/**
 * Has the provider wait until the API server has accepted or refused a CRD's names. Meanwhile the set's
 * other CRDs get under way, before the provider would read the schema again.
 */
const UNTIL_NAMED = { "pulumi.com/waitFor": "jsonpath={.status.conditions[0].type}" };

/**
 * The object with the stack's marks, and its one field manager. The provider's own are random, and
 * would conflict with that of a killed run. Two stacks that race for one name still do conflict.
 */
function asOurs(object: ObjectInput, defaults: object): DeclaredObject & KubeObject {
  const instance = currentInstance();
  const annotations = {
    [FIELD_MANAGER]: hashedName([instance.project, instance.stack]),
    ...defaults,
    ...object.metadata.annotations,
  };
  const managed = { ...object, metadata: { ...object.metadata, annotations } };
  return withMarks(managed as DeclaredObject & KubeObject, instance);
}

/** The object as far as its identity is plain. */
function plainPart(object: ObjectInput): DeclaredObject {
  const { namespace, ...metadata } = object.metadata;
  return isPlaced(object) ? (object as DeclaredObject) : { ...object, metadata };
}

/** What names an object's resource. One whose namespace is an Output goes by its place among its namesakes. */
function keyOf(object: ObjectInput, all: readonly ObjectInput[]): string {
  const { kind, metadata } = object;
  if (isPlaced(object)) return qualifiedName(object as KubeObject);
  const namesakes = all.filter(
    (each) => each.kind === kind && each.metadata.name === metadata.name,
  );
  return `#${namesakes.indexOf(object) + 1}/${metadata.name}`;
}

function isAwaited({ metadata }: ObjectInput): boolean {
  return metadata.annotations?.["pulumi.com/skipAwait"] === undefined;
}

/**
 * Kubernetes objects from any source, created in Helm's order of kinds. An object stays in place for as
 * long as any set of the stack declares it, and one that is somebody else's is never changed or deleted.
 */
export class ObjectSet extends pulumi.ComponentResource {
  readonly resources: ClusterObject[] = [];

  constructor(name: string, args: ObjectSetArgs, options?: pulumi.ComponentResourceOptions) {
    super("scalebed:index:ObjectSet", name, {}, options);
    // A component's `dependsOn` does not reach its children by itself.
    if (args.objects.length > 0) this.declare(name, args, options?.dependsOn);
    this.registerOutputs();
  }

  private declare(
    name: string,
    args: ObjectSetArgs,
    dependsOn: pulumi.ResourceOptions["dependsOn"],
  ): void {
    const { cluster, objects, prefix = name, optionsFor } = args;
    const inventory = new Inventory(name, cluster, { parent: this, dependsOn });
    let earlier: ClusterObject[] = [];
    transformLast(this, (child) =>
      child.resource instanceof ClusterObject && child.opts.parent === this
        ? inventory.admit(child, earlier)
        : undefined,
    );
    for (const wave of inWaves(objects, isAwaited)) {
      earlier = wave.map((object) => {
        const crdProvider = isCrd(object) ? cluster.crdProvider : undefined;
        const marked = asOurs(object, crdProvider ? UNTIL_NAMED : {});
        const options = pulumi.mergeOptions(
          { ...inside(cluster), parent: this, provider: crdProvider ?? cluster.provider },
          optionsFor?.(plainPart(object)),
        );
        return new ClusterObject(`${prefix}:${keyOf(object, objects)}`, marked, options);
      });
      this.resources.push(...earlier);
    }
  }
}
