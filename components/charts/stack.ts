import type * as pulumi from "@pulumi/pulumi";
import { InputError } from "../../lib/model/errors";
import type { AddonPlan, AddonSite, DeclaredAddon, PlanContext } from "../core/addon";
import type { Cluster } from "../core/cluster";
import { isStanding } from "../core/model/cluster-profile";
import { PREFIX, type StackBase } from "../core/model/stack";
import { allTenantNamespaces, tenantNamespaceKeys } from "../core/model/tenant-namespaces";
import { NamespaceDrain } from "../core/objects/namespace-drain";
import { Charts } from ".";
import { splitAround, usersObjectsOf, type ChartsPlan } from "./model/plan";
import type { ChartsPlanArgs } from "./plan";

function withSecret<Args>(
  section: Record<string, Args> = {},
  secret: boolean,
): Record<string, Args> {
  return Object.fromEntries(
    Object.entries(section).map(([name, args]) => [name, { ...args, secret }]),
  );
}

function inStackFile(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  const prefixed = (key: string | number, index: number): string | number =>
    index === 0 ? `${PREFIX}${key}` : key;
  throw new InputError(error.faults.map((fault) => ({ ...fault, path: fault.path.map(prefixed) })));
}

function declarePart(
  name: string,
  plan: ChartsPlan,
  cluster: Cluster,
  dependsOn: pulumi.Resource[],
): pulumi.Resource[] {
  if (plan.releases.length + plan.namespaces.length === 0) return [];
  return new Charts(name, { cluster, plan, prefix: "charts" }, { dependsOn }).ready;
}

/** Most releases come before the tenants, which may need their CRDs. The rest need their namespaces. */
function declare(plan: ChartsPlan, namespaces: string[], site: AddonSite): DeclaredAddon {
  const { cluster } = site;
  const [before, after] = splitAround(plan, namespaces);
  return {
    ready: declarePart("charts", before, cluster, site.earlier),
    afterTenants(_tenants, earlier) {
      const dependsOn = declarePart("charts-in-tenants", after, cluster, earlier);
      if (dependsOn.length > 0)
        new NamespaceDrain("charts", { cluster, namespaces }, { dependsOn });
      return dependsOn;
    },
  };
}

/** Plans `scalebed:charts` and `scalebed:manifests`. */
export async function planStackCharts(
  spec: StackBase & Pick<ChartsPlanArgs, "charts" | "manifests" | "processes">,
  { profile, secretSections, earlier }: PlanContext,
): Promise<AddonPlan> {
  // On a cluster that others share, these are the base stack's. A pull request gets only tenants.
  const own: Partial<typeof spec> = spec.pr !== undefined && isStanding(profile) ? {} : spec;
  const tenantNamespaces = allTenantNamespaces(spec);
  const plan = await Charts.plan(profile, {
    charts: withSecret(own.charts, secretSections.includes("charts")),
    manifests: withSecret(own.manifests, secretSections.includes("manifests")),
    providedNamespaces: [...earlier.homes, ...earlier.namespaces, ...tenantNamespaces],
    processes: own.processes,
    secretProcesses: secretSections.includes("processes"),
    kinds: earlier.kinds,
    pr: spec.pr,
    namespaceKeys: tenantNamespaceKeys(spec),
  }).catch(inStackFile);
  return {
    kinds: plan.kinds,
    usersObjects: usersObjectsOf(plan, (section) => [PREFIX + section]),
    declare: (site) => declare(plan, tenantNamespaces, site),
  };
}
