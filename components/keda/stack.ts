import type * as pulumi from "@pulumi/pulumi";
import { ScaledObject } from "./scaled-object";
import type { Cluster } from "../core/cluster";
import { scaledObjectsOf } from "./scaled-objects-rules";
import type { StackSpec } from "../../program/schema";

/**
 * Has Pulumi let go of the HPAs that tenants' ScaledObjects adopt, so call it before any chart is
 * declared. The ScaledObjects themselves come last, when their workloads exist.
 */
export function yieldAdoptedHpas(spec: StackSpec): {
  declare(cluster: Cluster, dependsOn: pulumi.Resource[]): void;
} {
  const all = scaledObjectsOf(spec);
  for (const { namespace, adoptHpa: name } of all)
    if (name) ScaledObject.yieldHpa({ namespace, name });
  return {
    declare(cluster, dependsOn) {
      for (const { tenant, ...args } of all) {
        new ScaledObject(`tenant-${tenant}:${args.name}`, { ...args, cluster }, { dependsOn });
      }
    },
  };
}
