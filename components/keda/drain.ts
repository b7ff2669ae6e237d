import * as pulumi from "@pulumi/pulumi";
import { inside, type Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import { currentOwner } from "../core/owner";
import type { KedaDrainSpec } from "./resources/keda-drain";

/**
 * Does nothing until it is deleted. Then it removes the KEDA objects in the stack's namespaces, also
 * those that a test left. Make it depend on KEDA and on the namespaces, so that it goes before them.
 */
export class KedaDrain extends ManagedResource<KedaDrainSpec> {
  constructor(
    name: string,
    { cluster, namespaces }: { cluster: Cluster; namespaces?: string[] },
    options: pulumi.CustomResourceOptions,
  ) {
    const spec = { kubeconfig: cluster.kubeconfig, owner: currentOwner(), namespaces };
    super("keda-drain", name, spec, pulumi.mergeOptions(inside(cluster), options));
  }
}
