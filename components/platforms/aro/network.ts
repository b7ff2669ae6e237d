import { RoleAssignment } from "@pulumi/azure-native/authorization";
import { Subnet, VirtualNetwork } from "@pulumi/azure-native/network";
import type { ResourceGroup } from "@pulumi/azure-native/resources";
import type * as pulumi from "@pulumi/pulumi";
import { roleId } from "../azure/model";
import type { AroPlan } from "./plan";

export interface AroNetwork {
  controlPlane: Subnet;
  workers: Subnet;
  /** ARO needs these to create the cluster, and again to delete it. */
  roles: RoleAssignment[];
}

export function declareAroNetwork(
  name: string,
  { spec, account, credentials }: AroPlan,
  group: ResourceGroup,
  parent: pulumi.Resource,
): AroNetwork {
  const network = new VirtualNetwork(
    name,
    {
      resourceGroupName: group.name,
      virtualNetworkName: "cluster",
      location: spec.location,
      addressSpace: { addressPrefixes: ["10.0.0.0/22"] },
      // Only tags that never change: a write to the network is also a write to its subnets.
      tags: spec.marks,
    },
    { parent, ignoreChanges: ["subnets"] },
  );

  const subnet = (subnetName: string, addressPrefix: string, after?: Subnet): Subnet =>
    new Subnet(
      `${name}-${subnetName}`,
      {
        resourceGroupName: group.name,
        virtualNetworkName: network.name,
        subnetName,
        addressPrefix,
        // ARO turns this off for the control plane, and the SDK's default would turn it on again.
        privateLinkServiceNetworkPolicies: "Disabled",
      },
      // A network takes one operation at a time. ARO attaches a security group of its own.
      { parent, dependsOn: after, ignoreChanges: ["networkSecurityGroup"] },
    );
  const controlPlane = subnet("control-plane", "10.0.0.0/23");
  const workers = subnet("workers", "10.0.2.0/23", controlPlane);

  const principals = {
    "service-principal": credentials.servicePrincipal.objectId,
    "resource-provider": credentials.resourceProviderObjectId,
  };
  const roles = Object.entries(principals).map(
    ([holder, principalId]) =>
      new RoleAssignment(
        `${name}-${holder}`,
        {
          scope: network.id,
          roleDefinitionId: roleId(account.subscriptionId, "networkContributor"),
          principalId,
          principalType: "ServicePrincipal",
        },
        { parent },
      ),
  );
  return { controlPlane, workers, roles };
}
