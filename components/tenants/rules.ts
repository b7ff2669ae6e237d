import { releaseFaults } from "../charts/model/rules";
import { faultsUnder, type Fault } from "../../lib/model/errors";
import { sharedNamespaceFaults, tenantFaults } from "./model/rules";
import type { StackSpec } from "../../program/schema";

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
