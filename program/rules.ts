// Rules that span keys. They need no I/O, so `validate` applies them too.
import type { Addon } from "../components/core/addon";
import type { StackOutputs } from "../components/core/model/outputs";
import { tenantNamespaces } from "../components/core/model/tenant-namespaces";
import { resolvePools, summarisePools } from "../components/pools/model";
import { suiteFaults } from "../components/suites/schema";
import { tenantsSectionFaults } from "../components/tenants/schema";
import { faultsUnder, type Fault } from "../lib/model/errors";
import { mapValues } from "../lib/model/json";
import { ADDONS } from "./addons";
import { platformOf } from "./platforms";
import type { StackSpec } from "./schema";

/** From the namespace of each of these add-ons to its title. */
function homesOf(addons: readonly Addon[], spec: StackSpec): Record<string, string> {
  return Object.fromEntries(
    addons.flatMap((addon) => {
      const home = addon.home?.(spec);
      return home === undefined ? [] : [[home, addon.title]];
    }),
  );
}

/** The outputs that the stack will have. Only the keys matter. */
function outputKeys(spec: StackSpec): Partial<Record<keyof StackOutputs, unknown>> {
  const { cluster, tenants, pr, ttl } = spec;
  const keys = (...names: string[]): Record<string, string> =>
    Object.fromEntries(names.map((name) => [name, ""]));
  return {
    ...keys("kubeconfig", "context", "platform", "kubernetesVersion"),
    capabilities: keys("hpaScaleToZero", "podsExecute", "realGpus"),
    pools: summarisePools(resolvePools(cluster.pools)),
    tenants: mapValues(tenants, (tenant, name) => ({
      kubeconfig: "",
      namespaces: tenantNamespaces(name, tenant).byKey,
      clusterRoles: keys(...Object.keys(tenant.clusterRoles ?? {})),
    })),
    expiresAt: (pr ?? ttl) === undefined ? undefined : "",
    ...platformOf(cluster).outputKeys?.(cluster),
    ...Object.fromEntries(
      ADDONS.flatMap((addon) => Object.entries(addon.outputKeys?.(spec) ?? {})),
    ),
  };
}

/** Paths start at a section. */
export function stackFaults(spec: StackSpec): Fault[] {
  return [
    ...faultsUnder(["cluster"], platformOf(spec.cluster).faults?.(spec.cluster, spec) ?? []),
    ...ADDONS.flatMap((addon) => {
      const others = ADDONS.filter((other) => other !== addon);
      return addon.faults?.(spec, { platformOf, taken: homesOf(others, spec) }) ?? [];
    }),
    ...faultsUnder(["tenants"], tenantsSectionFaults(spec, homesOf(ADDONS, spec))),
    ...faultsUnder(["suite"], spec.suite ? suiteFaults(spec, outputKeys(spec)) : []),
  ];
}

/** What is allowed but likely to disappoint. */
export function stackWarnings(spec: StackSpec): string[] {
  return [
    ...(platformOf(spec.cluster).warnings?.(spec.cluster) ?? []),
    ...ADDONS.flatMap((addon) => addon.warnings?.(spec, platformOf) ?? []),
  ];
}

/** The spec with the defaults that depend on other keys filled in. */
export function withDefaults(spec: StackSpec): StackSpec {
  const filled = { ...spec };
  for (const addon of ADDONS) Object.assign(filled, addon.withDefaults?.(filled, platformOf));
  return filled;
}
