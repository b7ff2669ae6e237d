import {
  listOpenShiftClusterAdminCredentialsOutput,
  OpenShiftCluster as AroCluster,
} from "@pulumi/azure-native/redhatopenshift";
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { clusterProvider } from "../../core/cluster-provider";
import type { AzureOutput } from "../../core/model/outputs";
import { AzureClusterComponent, type AzureClusterArgs, type AzureSite } from "../azure";
import { decodeKubeconfig } from "../azure/kubeconfig";
import { groupId, Tag } from "../azure/model";
import type { AzurePlanOptions } from "../azure/subscription";
import { MachineSetPools } from "../openshift";
import {
  normalPullSecret,
  pullSecretDigest,
  type AroArgs,
  type AroCredentials,
} from "./model/settings";
import { declareAroNetwork } from "./network";
import { planAro, type AroPlan } from "./plan";

/** ARO compares each update with all that it has stored, so its defaults are sent from the start. */
function declareAro(name: string, plan: AroPlan, { group, tags, parent }: AzureSite): AroCluster {
  const { spec, version, account } = plan;
  const { servicePrincipal, pullSecret } = plan.credentials;
  const network = declareAroNetwork(name, plan, group, parent);
  return new AroCluster(
    name,
    {
      resourceGroupName: group.name,
      resourceName: spec.name,
      location: spec.location,
      tags: { ...tags, [Tag.pullSecret]: pullSecretDigest(pullSecret) },
      clusterProfile: {
        domain: spec.domain,
        version,
        resourceGroupId: groupId(account.subscriptionId, spec.managedResourceGroup).toLowerCase(),
        fipsValidatedModules: "Disabled",
        ...(pullSecret !== undefined && {
          pullSecret: pulumi.secret(normalPullSecret(pullSecret)),
        }),
      },
      servicePrincipalProfile: {
        clientId: servicePrincipal.clientId,
        clientSecret: pulumi.secret(servicePrincipal.clientSecret),
      },
      networkProfile: {
        podCidr: "10.128.0.0/14",
        serviceCidr: "172.30.0.0/16",
        outboundType: "Loadbalancer",
        preconfiguredNSG: "Disabled",
        loadBalancerProfile: { managedOutboundIps: { count: 1 } },
      },
      masterProfile: {
        vmSize: spec.controlPlane.vmSize,
        subnetId: network.controlPlane.id,
        encryptionAtHost: "Disabled",
      },
      workerProfiles: [
        {
          name: "worker",
          vmSize: spec.workers.vmSize,
          count: spec.workers.count,
          diskSizeGB: spec.workers.diskSizeGb,
          subnetId: network.workers.id,
          encryptionAtHost: "Disabled",
        },
      ],
      apiserverProfile: { visibility: "Public" },
      ingressProfiles: [{ name: "default", visibility: "Public" }],
    },
    // Azure reads back the live version and the live ingress controllers.
    {
      parent,
      dependsOn: network.roles,
      ignoreChanges: ["clusterProfile.version", "ingressProfiles"],
    },
  );
}

/**
 * An Azure Red Hat OpenShift cluster with its network, in a resource group of its own. Its pools are
 * MachineSets that can reach 0.
 *
 * ```ts
 * const plan = await OpenShiftCluster.plan("tests", { location: "westeurope", ...credentials });
 * const cluster = new OpenShiftCluster("tests", { plan });
 * ```
 */
export class OpenShiftCluster extends AzureClusterComponent {
  readonly kubeconfig: pulumi.Output<string>;
  readonly context: pulumi.Output<string>;
  readonly provider: k8s.Provider;
  readonly azure: pulumi.Output<AzureOutput>;

  /** Checks the arguments against ARO's rules, the live cluster and the quotas. It changes nothing. */
  static plan(
    name: string,
    args: AroArgs & AroCredentials,
    options: AzurePlanOptions = {},
  ): Promise<AroPlan> {
    return planAro(name, args, options);
  }

  constructor(
    name: string,
    args: AzureClusterArgs<AroPlan>,
    options?: pulumi.ComponentResourceOptions,
  ) {
    super("scalebed:index:OpenShiftCluster", name, args, options);
    const { plan } = args;
    const { spec } = plan;
    const { group } = this.site;
    const aro = declareAro(name, plan, this.site);

    const address = { resourceGroupName: group.name, resourceName: aro.name };
    const encoded = listOpenShiftClusterAdminCredentialsOutput(address, { parent: this }).apply(
      ({ kubeconfig }) => kubeconfig,
    );
    ({ kubeconfig: this.kubeconfig, context: this.context } = decodeKubeconfig(encoded));
    this.provider = clusterProvider(name, { kubeconfig: this.kubeconfig, identity: aro.id }, this);

    const pools = new MachineSetPools(name, { cluster: this, plan: plan.pools }, { parent: this });
    this.ready.push(aro, ...pools.ready);

    this.azure = pulumi.output({
      ...plan.account,
      resourceGroup: spec.resourceGroup,
      nodeResourceGroup: spec.managedResourceGroup,
      clusterName: spec.name,
    });
    this.registerOutputs({ azure: this.azure });
  }
}
