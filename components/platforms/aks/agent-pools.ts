import { AgentPool, type ManagedCluster } from "@pulumi/azure-native/containerservice";
import type { ResourceGroup } from "@pulumi/azure-native/resources";
import type * as pulumi from "@pulumi/pulumi";
import { agentPoolSettings, CREATE_ONLY, nodeCount } from "./model/agent-pools";
import { livePool } from "./model/changes";
import type { AksPlan } from "./plan";

/** A cluster that is being declared, for the resources that belong to it. */
export interface AksScope {
  name: string;
  plan: AksPlan;
  group: ResourceGroup;
  managedCluster: ManagedCluster;
  parent: pulumi.Resource;
}

export function declareAgentPools({
  name,
  plan,
  group,
  managedCluster,
  parent,
}: AksScope): AgentPool[] {
  const declared: AgentPool[] = [];
  for (const pool of plan.spec.pools) {
    const settings = agentPoolSettings(pool, plan.spec);
    const { count, ignored } = nodeCount(pool, settings, livePool(plan.live, pool.name));
    const address = {
      resourceGroupName: group.name,
      resourceName: managedCluster.name,
      agentPoolName: pool.name,
    };
    declared.push(
      new AgentPool(
        `${name}-${pool.name}`,
        { ...address, ...settings, count },
        {
          parent,
          // AKS refuses two pool operations at once. Naming every earlier pool, not just the last,
          // keeps any two in order when those between them stay as they are.
          dependsOn: [...declared],
          deletedWith: managedCluster,
          ignoreChanges: ignored ? ["count"] : [],
          replaceOnChanges: [...CREATE_ONLY],
          deleteBeforeReplace: true,
        },
      ),
    );
  }
  return declared;
}
