import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { ClusterProfile } from "./model/cluster-profile";

/** What every platform gives. Add-ons and tenants see nothing else of a cluster. */
export interface Cluster {
  readonly profile: ClusterProfile;
  /** A secret, with an administrator's rights. Its current context is this cluster. */
  readonly kubeconfig: pulumi.Output<string>;
  readonly context: pulumi.Output<string>;
  readonly provider: k8s.Provider;
  /**
   * A second provider for CRDs alone. One that creates a CRD reads the cluster's whole OpenAPI schema
   * again, once for each object under way, and the API server takes seconds to write that anew.
   */
  readonly crdProvider?: k8s.Provider;
  /** The resource whose deletion takes everything in the cluster along. None on a standing cluster. */
  readonly lifetime?: pulumi.Resource;
  /** Depend on these to wait until the pools can take pods. */
  readonly ready: pulumi.Resource[];
  /** Where a cluster on this machine keeps its processes' records and logs. */
  readonly folder?: pulumi.Output<string>;
  /** The API server's URL as pods of a neighbouring cluster reach it, when not the kubeconfig's. */
  readonly internalServer?: pulumi.Output<string>;
  /** Copies those of an add-on's images that this machine has to the system pool, to spare a pull. */
  preloadImages?(name: string, images: readonly string[], parent: pulumi.Resource): pulumi.Resource;
}

/** A cluster on this machine. */
export interface HostCluster extends Cluster {
  readonly folder: pulumi.Output<string>;
}

/** Options for a resource that lives inside the cluster, and so needs no deleting when that goes. */
export function inside(cluster: Cluster): pulumi.CustomResourceOptions {
  return { deletedWith: cluster.lifetime };
}
