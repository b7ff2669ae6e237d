import * as pulumi from "@pulumi/pulumi";
import { NAMESPACE } from "../../lib/model/kinds";
import { inside, type Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import { ObjectSet, type DeclaredObject } from "../core/object-set";
import { currentOwner } from "../core/owner";
import { OPERATOR_GROUP } from "./live/olm";
import type { Subscribed } from "./live/subscribe";
import type { OperatorPlan } from "./model/operators";
import type { OperatorInstallSpec } from "./resources/operator-install";
import type { OperatorSubscriptionSpec } from "./resources/operator-subscription";

export interface OlmOperatorArgs {
  cluster: Cluster;
  plan: OperatorPlan;
  /** The object that puts the operator to work, such as a KedaController. */
  operand: DeclaredObject;
  /** For the operator's namespace, such as `{ "example.com/team": "ml" }`. Default: none. */
  namespaceAnnotations?: Record<string, string>;
}

/** The namespace and its OperatorGroup, as far as they are ours. */
function homeOf({ plan, namespaceAnnotations: annotations }: OlmOperatorArgs): DeclaredObject[] {
  const { operator, namespace, declares } = plan;
  const home = { ...NAMESPACE, metadata: { name: namespace, annotations } };
  const group = {
    ...OPERATOR_GROUP,
    metadata: { name: namespace, namespace },
    ...(operator.watches === "own" && { spec: { targetNamespaces: [namespace] } }),
  };
  return [...(declares.namespace ? [home] : []), ...(declares.group ? [group] : [])];
}

/**
 * An operator from an OpenShift catalog, with its operand. Each step depends on the one before, so
 * at removal the operand goes while the operator can still clean up after it.
 */
export class OlmOperator extends pulumi.ComponentResource {
  /** Depend on these to wait until the operand is at work. */
  readonly ready: pulumi.Resource[];

  constructor(name: string, args: OlmOperatorArgs, options?: pulumi.ComponentResourceOptions) {
    super("scalebed:index:OlmOperator", name, {}, options);
    const { cluster, plan, operand } = args;
    const first = { parent: this, dependsOn: options?.dependsOn };
    const home = new ObjectSet(`${name}-home`, { cluster, objects: homeOf(args) }, first);
    const afterHome = pulumi.mergeOptions(first, { dependsOn: home.resources });
    const installed = plan.declares.subscription ? [this.install(name, args, afterHome)] : [];
    const { resources } = new ObjectSet(
      `${name}-operand`,
      { cluster, objects: plan.declares.operand ? [operand] : [] },
      pulumi.mergeOptions(afterHome, { dependsOn: installed }),
    );
    this.ready = [...installed, ...resources];
    this.registerOutputs();
  }

  private install(
    name: string,
    { cluster, plan }: OlmOperatorArgs,
    options: pulumi.ResourceOptions,
  ): pulumi.Resource {
    const { operator, namespace, version } = plan;
    const target = { kubeconfig: cluster.kubeconfig, operator, namespace };
    const subscription = new ManagedResource<OperatorSubscriptionSpec, Subscribed>(
      "operator-subscription",
      name,
      { ...target, version, owner: currentOwner() },
      { ...options, ...inside(cluster) },
    );
    return new ManagedResource<OperatorInstallSpec>(
      "operator-install",
      name,
      { ...target, csv: subscription.result.apply(({ csv }) => csv) },
      { ...inside(cluster), parent: this },
    );
  }
}
