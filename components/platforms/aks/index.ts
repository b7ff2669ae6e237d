import {
  getManagedClusterOutput,
  listManagedClusterAdminCredentialsOutput,
  ManagedCluster,
} from "@pulumi/azure-native/containerservice";
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { clusterProvider } from "../../core/cluster-provider";
import type { AzureOutput } from "../../core/model/outputs";
import { AzureClusterComponent, type AzureClusterArgs, type AzureSite } from "../azure";
import { decodeKubeconfig } from "../azure/kubeconfig";
import { declareAutoscaler, declareDevicePlugin } from "./addons";
import { declareAgentPools } from "./agent-pools";
import { declareAutoscalerIdentity } from "./autoscaler-identity";
import { managedAutoscalerProfile } from "./model/addons";
import { agentPoolSettings } from "./model/agent-pools";
import type { AksArgs, AksSpec } from "./model/settings";
import { planAks, type AksPlan, type AksPlanOptions } from "./plan";

/** Each node takes a /24, so the SDK's default /16 would stop the pools at 256 nodes. */
const POD_RANGE = "10.244.0.0/14";

function declareManagedCluster(
  name: string,
  spec: AksSpec,
  { group, tags, parent }: AzureSite,
): ManagedCluster {
  const { systemPool, location, dnsPrefix, kubernetesVersion, nodeResourceGroup } = spec;
  return new ManagedCluster(
    name,
    {
      resourceGroupName: group.name,
      resourceName: spec.name,
      location,
      dnsPrefix,
      kubernetesVersion,
      nodeResourceGroup,
      tags,
      identity: { type: "SystemAssigned" },
      sku: { name: "Base", tier: "Free" },
      enableRBAC: true,
      agentPoolProfiles: [
        { name: systemPool.name, count: systemPool.max, ...agentPoolSettings(systemPool, spec) },
      ],
      // With Azure's plugin, AKS also generates the profile that Windows pools need.
      networkProfile: {
        networkPlugin: "azure",
        networkPluginMode: "overlay",
        loadBalancerSku: "standard",
        podCidr: POD_RANGE,
      },
      oidcIssuerProfile: { enabled: true },
      securityProfile: { workloadIdentity: { enabled: true } },
      // Nodes must not be reimaged in the middle of a suite.
      autoUpgradeProfile: { upgradeChannel: "none", nodeOSUpgradeChannel: "None" },
      ...(spec.autoscaler.mode === "managed" && {
        autoScalerProfile: managedAutoscalerProfile(spec),
      }),
    },
    // Azure reads the separate pools back into this list.
    { parent, ignoreChanges: ["agentPoolProfiles"] },
  );
}

/**
 * An Azure Kubernetes Service cluster in a resource group of its own, with pools that can reach 0.
 *
 * ```ts
 * const plan = await AksCluster.plan("tests", { location: "westeurope", pools: { cpu: { max: 3 } } });
 * const cluster = new AksCluster("tests", { plan });
 * ```
 */
export class AksCluster extends AzureClusterComponent {
  readonly kubeconfig: pulumi.Output<string>;
  readonly context: pulumi.Output<string>;
  readonly provider: k8s.Provider;
  readonly azure: pulumi.Output<AzureOutput>;

  /** Checks the arguments against AKS's rules, the live cluster and the quotas. It changes nothing. */
  static plan(name: string, args: AksArgs, options: AksPlanOptions = {}): Promise<AksPlan> {
    return planAks(name, args, options);
  }

  constructor(
    name: string,
    args: AzureClusterArgs<AksPlan>,
    options?: pulumi.ComponentResourceOptions,
  ) {
    super("scalebed:index:AksCluster", name, args, options);
    const { plan } = args;
    const { spec } = plan;
    const { group } = this.site;
    const managedCluster = declareManagedCluster(name, spec, this.site);

    // In the preview of an update, the name is the only output that stays known. What is looked up
    // by it stays known too, so that a new tag does not seem to replace everything in the cluster.
    const address = { resourceGroupName: group.name, resourceName: managedCluster.name };
    const found = getManagedClusterOutput(address, { parent: this });
    const { kubeconfigs } = listManagedClusterAdminCredentialsOutput(address, { parent: this });
    ({ kubeconfig: this.kubeconfig, context: this.context } = decodeKubeconfig(
      kubeconfigs.apply(([first]) => first?.value),
    ));
    this.provider = clusterProvider(
      name,
      { kubeconfig: this.kubeconfig, identity: found.resourceUID },
      this,
    );

    const scope = { name, plan, group, managedCluster, parent: this };
    const pools = declareAgentPools(scope);
    const issuer = found.apply(({ oidcIssuerProfile }) => oidcIssuerProfile?.issuerURL ?? "");
    const identity =
      spec.autoscaler.mode === "managed" ? undefined : declareAutoscalerIdentity(scope, issuer);
    this.ready.push(
      managedCluster,
      ...pools,
      ...declareDevicePlugin(scope, this, pools),
      ...(identity ? declareAutoscaler(scope, this, identity, pools) : []),
    );

    this.azure = pulumi.output({
      ...plan.account,
      resourceGroup: spec.resourceGroup,
      nodeResourceGroup: spec.nodeResourceGroup,
      clusterName: spec.name,
      ...(identity && { identity: identity.output }),
    });
    this.registerOutputs({ azure: this.azure });
  }
}
