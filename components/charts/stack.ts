import type * as pulumi from "@pulumi/pulumi";
import { Charts } from ".";
import type { Cluster } from "../core/cluster";
import { KEDA_KINDS, NAMESPACED_KEDA_KINDS } from "../keda/live/objects";
import type { Releases } from "./model/args";
import { splitAround, type ChartsPlan } from "./model/plan";
import { isStanding, type ClusterProfile } from "../core/model/cluster-profile";
import { InputError } from "../../lib/model/errors";
import type { ServedKind } from "../../lib/model/kinds";
import type { KedaOutput } from "../core/model/outputs";
import { PREFIX } from "../../program/reading/config-keys";

export interface StackChartsContext {
  /** The KEDA that the cluster ends up with. */
  keda?: KedaOutput;
  /** The namespaces of the stack's tenants. */
  tenantNamespaces: readonly string[];
  /** What `{namespace.KEY}` stands for in values. */
  namespaceKeys?: Record<string, string>;
  /** Namespaces that other add-ons create before the charts. */
  addonNamespaces?: readonly string[];
  /** The kinds that those add-ons define. */
  addonKinds?: readonly ServedKind[];
  /** The sections of the stack file that hold a Pulumi secret. */
  secretSections: readonly string[];
}

type Declare = (cluster: Cluster, dependsOn: pulumi.Resource[]) => pulumi.Resource[];

/** The stack's own charts and manifests. Each step returns what to depend on until it is ready. */
export interface StackCharts {
  plan: ChartsPlan;
  /** What KEDA and the releases add to the cluster, for tenants' charts. */
  kinds: ServedKind[];
  /** What the releases alone add. */
  releaseKinds: ServedKind[];
  /** Most releases come before the tenants, which may need their CRDs. */
  declareBeforeTenants: Declare;
  /** Those that go into a tenant's namespace, and whatever depends on them. */
  declareAfterTenants: Declare;
}

const kedaKinds = KEDA_KINDS.map((kind) => ({
  ...kind,
  namespaced: NAMESPACED_KEDA_KINDS.includes(kind),
}));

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

function declaring(name: string, plan: ChartsPlan): Declare {
  const isEmpty = plan.releases.length + plan.namespaces.length === 0;
  return (cluster, dependsOn) =>
    isEmpty ? [] : new Charts(name, { cluster, plan, prefix: "charts" }, { dependsOn }).ready;
}

/** Plans `scalebed:charts` and `scalebed:manifests`. */
export async function planStackCharts(
  spec: Releases & { pr?: number },
  profile: ClusterProfile,
  {
    keda,
    tenantNamespaces,
    namespaceKeys,
    addonNamespaces = [],
    addonKinds = [],
    secretSections,
  }: StackChartsContext,
): Promise<StackCharts> {
  // On a cluster that others share, these are the base stack's. A pull request gets only tenants.
  const own: Releases = spec.pr !== undefined && isStanding(profile) ? {} : spec;
  const kinds = [...(keda ? kedaKinds : []), ...addonKinds];
  const plan = await Charts.plan(profile, {
    charts: withSecret(own.charts, secretSections.includes("charts")),
    manifests: withSecret(own.manifests, secretSections.includes("manifests")),
    providedNamespaces: [
      ...(keda ? [keda.namespace] : []),
      ...addonNamespaces,
      ...tenantNamespaces,
    ],
    kinds,
    pr: spec.pr,
    namespaceKeys,
  }).catch(inStackFile);
  const [before, after] = splitAround(plan, tenantNamespaces);
  return {
    plan,
    kinds: [...kinds, ...plan.kinds],
    releaseKinds: plan.kinds,
    declareBeforeTenants: declaring("charts", before),
    declareAfterTenants: declaring("charts-in-tenants", after),
  };
}
