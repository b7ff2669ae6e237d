import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";

export interface ClusterProviderArgs {
  kubeconfig: pulumi.Input<string>;
  /** Changes exactly when the cluster is another one. Everything in it is then created anew. */
  identity: pulumi.Input<string>;
  /** When it does not answer, it is gone. True only of clusters on this machine. */
  disposable?: boolean;
}

/** The Kubernetes provider of one cluster. Every argument is explicit, so none comes from the shell. */
export function clusterProvider(
  name: string,
  { kubeconfig, identity, disposable = false }: ClusterProviderArgs,
  parent: pulumi.Resource,
): Provider {
  return new Provider(
    name,
    {
      kubeconfig: pulumi.secret(kubeconfig),
      clusterIdentifier: identity,
      deleteUnreachable: disposable,
      // An object outlives its URN, so creating one often means adopting it. The inventory checks whose it is.
      upsertExistingObjects: true,
      // As under Helm, these change in place.
      enableConfigMapMutable: true,
      enableSecretMutable: true,
      kubeClientSettings: { qps: 200, burst: 400 },
    },
    { parent },
  );
}
