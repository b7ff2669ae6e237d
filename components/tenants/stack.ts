import type * as pulumi from "@pulumi/pulumi";
import type { Inputs } from "../core/managed-resource";
import { Tenant, type PlannedTenant, type TenantPlan } from ".";
import type { ClusterProfile } from "../core/model/cluster-profile";
import { faultsUnder, InputError, refuseFaults, type Fault } from "../../lib/model/errors";
import type { ServedKind } from "../../lib/model/kinds";
import type { TenantOutput } from "../core/model/outputs";
import { tenantNamespaces } from "../core/model/tenant-namespaces";
import { secretSections } from "../../program/config";
import { PREFIX } from "../../program/reading/config-keys";
import type { StackSpec } from "../../program/schema";

export interface DeclaredTenants {
  resources: Tenant[];
  output: pulumi.Input<Record<string, TenantOutput>>;
}

export function allTenantNamespaces({ tenants, pr }: StackSpec): string[] {
  return Object.entries(tenants).flatMap(([name, tenant]) =>
    Object.values(tenantNamespaces(name, tenant, pr).byKey),
  );
}

/** The keys of all tenants' `namespaces`, without those that several tenants use. */
export function tenantNamespaceKeys({ tenants, pr }: StackSpec): Record<string, string> {
  const all = Object.entries(tenants).flatMap(([name, tenant]) =>
    Object.entries(tenantNamespaces(name, tenant, pr).byKey),
  );
  return Object.fromEntries(all.filter(([key]) => all.filter(([k]) => k === key).length === 1));
}

/**
 * Plans `scalebed:tenants`, and reports the faults of all of them at once.
 *
 * @param kinds What the stack's add-ons give the cluster before the tenants come.
 */
export async function planTenants(
  { tenants, pr }: StackSpec,
  profile: ClusterProfile,
  kinds: ServedKind[],
): Promise<TenantPlan[]> {
  const secretValues = secretSections().includes("tenants");
  const faults: Fault[] = [];
  const plans = await Promise.all(
    Object.entries(tenants).map(([name, tenant]) =>
      Tenant.plan(profile, { ...tenant, name, pr, secretValues, kinds }).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        faults.push(...faultsUnder([`${PREFIX}tenants`, name], error.faults));
        return undefined;
      }),
    ),
  );
  refuseFaults(faults);
  return plans.filter((plan) => plan !== undefined);
}

export function declareTenants(
  plans: readonly TenantPlan[],
  args: Omit<PlannedTenant, "plan">,
  dependsOn: pulumi.Resource[],
): DeclaredTenants {
  const resources = [];
  const output: Record<string, Inputs<TenantOutput>> = {};
  for (const plan of plans) {
    const tenant = new Tenant(`tenant-${plan.name}`, { ...args, plan }, { dependsOn });
    const { namespaces, kubeconfig, clusterRoles } = tenant;
    resources.push(tenant);
    output[plan.name] = { namespaces, kubeconfig, clusterRoles };
  }
  // Pulumi resolves nested Outputs. As one Output, the namespaces' names would be secret too.
  return { resources, output: output as Record<string, TenantOutput> };
}
