import { releaseFaults } from "../../lib/model/charts/rules";
import { faultsUnder, type Fault } from "../../lib/model/errors";
import { sharedNamespaceFaults, tenantFaults } from "../../lib/model/tenant/rules";
import type { StackSpec } from "../schema";

/** Paths start at a tenant's name. */
export function tenantsSectionFaults({ tenants, keda, pr }: StackSpec): Fault[] {
  const taken = keda.mode !== "none" && keda.namespace ? { [keda.namespace]: "KEDA" } : {};
  return [
    ...Object.entries(tenants).flatMap(([name, tenant]) =>
      faultsUnder(
        [name],
        [...tenantFaults(name, tenant, pr), ...releaseFaults({ charts: tenant.charts ?? {} })],
      ),
    ),
    ...sharedNamespaceFaults(tenants, taken, pr),
  ];
}
