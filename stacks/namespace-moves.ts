// A namespace's URN names the part of the stack that declares it. Were that to change with no alias,
// Pulumi would adopt the namespace under the new URN, and then delete it under the old one.
import * as pulumi from "@pulumi/pulumi";
import { currentOwner } from "../components/owner";
import type { Owner } from "../lib/model/marks";
import type { StackSpec } from "./schema";

const TYPE = "kubernetes:core/v1:Namespace";

function urnOf({ project, stack }: Owner, parents: string[], name: string): string {
  const types = [...parents, "ObjectSet"].map((component) => `scalebed:index:${component}`);
  return `urn:pulumi:${stack}::${project}::${[...types, TYPE].join("$")}::${name}`;
}

/**
 * The URNs that a namespace of the stack's own cluster may have had before it got this resource name.
 * Two tenants never trade one: their accounts in it have the same names, and would be deleted too.
 */
export function earlierUrns(
  owner: Owner,
  resourceName: string,
  tenants: readonly string[],
): string[] {
  const [, prefix = "", namespace = ""] =
    /^(charts|keda|kueue|tenant-[^:]+):([^:]+)$/.exec(resourceName) ?? [];
  if (prefix === "") return [];
  // A tenant that is gone from the file most likely had its namespace's name.
  const possibleTenants = prefix.startsWith("tenant-") ? [] : [...new Set([...tenants, namespace])];
  const declarers: [string, string[]][] = [
    ["charts", ["Charts"]],
    ["keda", ["Keda"]],
    ["kueue", ["MultiKueue", "Kueue"]],
    ["kueue", ["MultiKueue", "KueueQueues"]],
    ...possibleTenants.map((tenant): [string, string[]] => [`tenant-${tenant}`, ["Tenant"]]),
  ];
  return declarers
    .filter(([other]) => other !== prefix)
    .map(([other, parents]) => urnOf(owner, parents, `${other}:${namespace}`));
}

/** Lets a namespace pass between charts, add-ons and a tenant. Call it before the first resource. */
export function keepMovedNamespaces({ tenants }: StackSpec): void {
  pulumi.runtime.registerStackTransformation(({ type, name, props, opts }) => {
    if (type !== TYPE) return undefined;
    const aliases = earlierUrns(currentOwner(), name, Object.keys(tenants));
    return { props, opts: pulumi.mergeOptions(opts, { aliases }) };
  });
}
