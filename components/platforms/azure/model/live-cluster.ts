import type { Fault } from "../../../../lib/model/errors";
import { describeOwner } from "../../../core/model/marks";
import type { AzureOutput } from "../../../core/model/outputs";
import type { ClusterOrigin } from "./names";
import { Tag, type Tags } from "./tags";

/** What Azure reports of any cluster that exists. */
export interface LiveCluster {
  location: string;
  provisioningState?: string;
  tags?: Tags;
}

/** A setting that the service takes only at creation: its key, its live value and its declared one. */
export type FixedSetting = readonly [path: string, live: unknown, declared: unknown];

export const RECREATE = "Undo the change, or destroy the stack and bring it up again.";

const shown = (value: unknown): string => JSON.stringify(value ?? "none").replace(/^"|"$/g, "");

/** Azure does not keep the case of names and sizes. */
export function fixedSettingFaults(service: string, settings: readonly FixedSetting[]): Fault[] {
  return settings
    .filter(([, live, declared]) => shown(live).toLowerCase() !== shown(declared).toLowerCase())
    .map(([path, live, declared]) => ({
      path: path.split("."),
      message: `${service} cannot change this from ${shown(live)} to ${shown(declared)}. ${RECREATE}`,
    }));
}

export function foreignClusterFaults(
  name: string,
  live: LiveCluster,
  { owner }: ClusterOrigin,
): Fault[] {
  const found = live.tags?.[Tag.owner];
  if (found === describeOwner(owner)) return [];
  const whose = found ? `belongs to the stack ${found}` : `has no ${Tag.owner} tag`;
  return [
    { path: ["name"], message: `The cluster ${name} exists and ${whose}. Choose another name.` },
  ];
}

/** Its keys, for checking references to them before the cluster exists. */
export function blankAzureOutput({ hasIdentity }: { hasIdentity: boolean }): AzureOutput {
  const identity = { clientId: "", principalId: "", namespace: "", serviceAccount: "" };
  return {
    subscriptionId: "",
    tenantId: "",
    resourceGroup: "",
    nodeResourceGroup: "",
    clusterName: "",
    ...(hasIdentity && { identity }),
  };
}

export interface AzureAccount {
  subscriptionId: string;
  tenantId: string;
}

/** Whether this step of an update replaces anything in Azure, or creates a cluster there. */
export function changesAzureMachines({ op, type }: { op: string; type: string }): boolean {
  if (op === "replace") return type.startsWith("azure-native:");
  return op === "create" && /:(ManagedCluster|OpenShiftCluster)$/.test(type);
}
