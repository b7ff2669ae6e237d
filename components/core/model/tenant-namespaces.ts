import { sortedEntries } from "../../../lib/model/json";
import { hashedName } from "../../../lib/model/names";
import type { StackBase } from "./stack";

export const PR_PLACEHOLDER = "{pr}";

export interface TenantNamespaces {
  /** From each key to the namespace's name. */
  byKey: Record<string, string>;
  /** Holds the tenant's account, and owns its cluster-scoped objects. */
  home: string;
}

/** Outside a pull request `{pr}` is 0, which no pull request has. */
export function namespaceName(template: string, pr?: number): string {
  const name = template.replaceAll(PR_PLACEHOLDER, String(pr ?? 0));
  if (pr === undefined) return name;
  const suffix = template.includes(PR_PLACEHOLDER) ? "" : `-pr-${pr}`;
  if (name.length + suffix.length <= 63) return name + suffix;
  return `${hashedName([name], 63 - `-pr-${pr}`.length)}-pr-${pr}`;
}

/** Pulumi sorts the keys of a stack's configuration, so nothing here depends on their order. */
export function tenantNamespaces(
  tenant: string,
  { namespaces = {} }: StackBase["tenants"][string],
  pr?: number,
): TenantNamespaces {
  const given = Object.keys(namespaces).length > 0 ? namespaces : { [tenant]: tenant };
  const named = sortedEntries(given).map(
    ([key, template]) => [key, namespaceName(template, pr)] as const,
  );
  const [, home = tenant] = named.find(([key]) => key === tenant) ?? named[0] ?? [];
  return { byKey: Object.fromEntries(named), home };
}

export function allTenantNamespaces({ tenants, pr }: StackBase): string[] {
  return Object.entries(tenants).flatMap(([name, tenant]) =>
    Object.values(tenantNamespaces(name, tenant, pr).byKey),
  );
}

/** The keys of all tenants' `namespaces`, without those that several tenants use. */
export function tenantNamespaceKeys({ tenants, pr }: StackBase): Record<string, string> {
  const all = Object.entries(tenants).flatMap(([name, tenant]) =>
    Object.entries(tenantNamespaces(name, tenant, pr).byKey),
  );
  return Object.fromEntries(all.filter(([key]) => all.filter(([k]) => k === key).length === 1));
}
