import type { Fault } from "../../lib/model/errors";
import type { ScaledObjectSpec } from "./model/scaled-objects";
import { tenantNamespaces } from "../core/model/tenant-namespaces";
import type { StackSpec } from "../../program/schema";

/** One of a tenant's `scaledObjects`, with its namespace's real name. */
export interface TenantScaledObject extends ScaledObjectSpec {
  tenant: string;
  name: string;
  namespace: string;
}

export function scaledObjectsOf({ tenants, pr }: StackSpec): TenantScaledObject[] {
  return Object.entries(tenants).flatMap(([tenant, spec]) => {
    const { byKey, home } = tenantNamespaces(tenant, spec, pr);
    return Object.entries(spec.scaledObjects ?? {}).map(([name, { namespace: key, ...rest }]) => ({
      ...rest,
      tenant,
      name,
      namespace: key === undefined ? home : (byKey[key] ?? key),
    }));
  });
}

/** Paths start at a tenant's name. */
export function scaledObjectFaults(spec: StackSpec): Fault[] {
  return scaledObjectsOf(spec).flatMap(
    ({ tenant, name, namespace, minReplicaCount = 0, maxReplicaCount = Infinity }) => {
      const path = [tenant, "scaledObjects", name];
      const { byKey } = tenantNamespaces(tenant, spec.tenants[tenant] ?? {}, spec.pr);
      const faults: Fault[] = [];
      if (spec.keda.mode === "none")
        faults.push({ path, message: "needs KEDA, but keda.mode is none." });
      if (!Object.values(byKey).includes(namespace)) {
        const message = `${JSON.stringify(namespace)} is not one of the tenant's namespaces. Use one of: ${Object.keys(byKey).join(", ")}.`;
        faults.push({ path: [...path, "namespace"], message });
      }
      if (minReplicaCount > maxReplicaCount) {
        faults.push({
          path: [...path, "minReplicaCount"],
          message: `must not be above maxReplicaCount, ${maxReplicaCount}.`,
        });
      }
      return faults;
    },
  );
}
