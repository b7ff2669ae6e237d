import * as pulumi from "@pulumi/pulumi";
import type { KubeObject } from "../../lib/model/kube-object";
import { shortHash } from "../../lib/model/names";
import { HPA, SCALED_OBJECT } from "../../lib/model/scalers";
import { inside, type Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import { ObjectSet } from "../core/object-set";
import { declaredOn } from "../core/objects/inventory";
import {
  scaledObjectManifest,
  type Inherited,
  type ScaledObjectSpec,
} from "./model/scaled-objects";
import type { HpaAdoptionSpec } from "./resources/hpa-adoption";
import type { HpaClaimSpec } from "./resources/hpa-claim";
import type { ScaledObjectReadinessSpec } from "./resources/scaled-object-readiness";

export interface ScaledObjectArgs extends ScaledObjectSpec {
  cluster: Cluster;
  /** The ScaledObject's name, such as `"web"`. */
  name: string;
  namespace: string;
}

/**
 * A KEDA ScaledObject that can take over an HPA with no dip in replicas. Make it depend on `Keda` and
 * on its workload. If the program still declares the HPA, call `ScaledObject.yieldHpa` before it does.
 *
 * ```ts
 * new ScaledObject("web", { cluster, namespace: "app", name: "web", adoptHpa: "web", triggers }, { dependsOn });
 * ```
 */
export class ScaledObject extends pulumi.ComponentResource {
  /** Has Pulumi neither update nor delete this HPA, wherever the program declares it from here on. */
  static yieldHpa({ namespace, name }: { namespace: string; name: string }): void {
    pulumi.runtime.registerStackTransformation(({ type, props, opts }) => {
      const { metadata } = props as Partial<KubeObject>;
      const isHpa = type.startsWith("kubernetes:autoscaling/") && type.endsWith(`:${HPA.kind}`);
      if (!isHpa || metadata?.name !== name || metadata.namespace !== namespace) return undefined;
      return {
        props,
        opts: pulumi.mergeOptions(opts, { ignoreChanges: ["metadata", "spec"] }),
      };
    });
  }

  constructor(
    resourceName: string,
    args: ScaledObjectArgs,
    options?: pulumi.ComponentResourceOptions,
  ) {
    super("scalebed:index:ScaledObject", resourceName, {}, options);
    const { cluster, name, namespace, ...spec } = args;
    const { kubeconfig } = cluster;
    const { adoptHpa } = spec;
    const claim = { name, namespace, target: spec.scaleTargetRef ?? { name }, adoptHpa };
    const within = { ...inside(cluster), parent: this };
    const declared = declaredOn(cluster).then((objects) =>
      objects.flatMap(({ kind, metadata }) =>
        kind === SCALED_OBJECT.kind && metadata.namespace === namespace ? metadata.name : [],
      ),
    );

    const { result: inherited } = new ManagedResource<HpaClaimSpec, Inherited>(
      "hpa-claim",
      resourceName,
      { ...claim, kubeconfig, declared },
      { ...within, dependsOn: options?.dependsOn },
    );
    const object = {
      ...scaledObjectManifest(claim, spec, {}),
      spec: inherited.apply((found) => scaledObjectManifest(claim, spec, found).spec),
    };
    const { resources } = new ObjectSet(
      resourceName,
      { cluster, objects: [object] },
      { parent: this },
    );
    const revision = pulumi.jsonStringify(object.spec).apply((text) => shortHash([text]));
    const accepted = new ManagedResource<ScaledObjectReadinessSpec>(
      "scaled-object-readiness",
      resourceName,
      { kubeconfig, namespace, name, revision },
      { ...within, dependsOn: resources },
    );
    if (adoptHpa !== undefined) {
      new ManagedResource<HpaAdoptionSpec>(
        "hpa-adoption",
        resourceName,
        { kubeconfig, namespace, scaledObject: name, hpa: adoptHpa },
        { ...within, dependsOn: [...resources, accepted] },
      );
    }
    this.registerOutputs();
  }
}
