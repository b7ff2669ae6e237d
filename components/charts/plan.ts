import { InputError, refuseFaults } from "../../lib/model/errors";
import type { ServedKind } from "../../lib/model/kinds";
import type { ClusterProfile } from "../core/model/cluster-profile";
import { currentOwner } from "../core/owner";
import type { PlannedProcess, ProcessArgs } from "../processes/model";
import { planProcesses } from "../processes/plan";
import { planReleases } from "./host/plan";
import type { ChartArgs, Releases } from "./model/args";
import type { ChartsPlan } from "./model/plan";

export interface ChartsPlanArgs extends Releases {
  /** Namespaces that the program creates elsewhere. Default: none. Example: `["keda-system"]`. */
  providedNamespaces?: readonly string[];
  /** Kinds that the program adds first, for charts that look for them. Default: none. Example: another plan's `kinds`. */
  kinds?: readonly ServedKind[];
  /** What `{pr}` stands for in values. A tenant's pull request may own nothing shared. Default: none, and `{pr}` is 0. Example: 7. */
  pr?: number;
  /** What `{namespace.KEY}` stands for in values. Default: none. Example: `{ main: "e2e-pr-7" }`. */
  namespaceKeys?: Record<string, string>;
  /** Programs in place of the releases' pods, on `local`. Default: none. Example: `{ manager: { deployment: "app/manager", command: ["./bin/manager"] } }`. */
  processes?: Record<string, ProcessArgs>;
  /** `processes` hold a secret. Default: false. */
  secretProcesses?: boolean;
}

export interface TenantChartsPlanArgs extends Pick<ChartsPlanArgs, "charts" | "kinds" | "pr"> {
  /** The tenant's namespaces. A chart goes in the first unless it says otherwise. Example: `["e2e-pr-7"]`. */
  namespaces: readonly string[];
  /** Other names by which a chart may mean those, also as `{namespace.KEY}` in values. Default: none. Example: `{ main: "e2e-pr-7" }`. */
  namespaceKeys?: Record<string, string>;
  /** Treats every chart's values as secret. Default: false. */
  secret?: boolean;
  /** The unique names of the ClusterRoles that the tenant declares itself. Default: none. */
  declaredRoles?: readonly string[];
  /** @internal */
  processes?: readonly PlannedProcess[];
}

export async function planCharts(
  profile: ClusterProfile,
  args: ChartsPlanArgs,
): Promise<ChartsPlan> {
  return planReleases(args, {
    profile,
    owner: currentOwner(),
    provided: args.providedNamespaces ?? [],
    kinds: args.kinds ?? [],
    pr: args.pr,
    namespaceKeys: args.namespaceKeys,
    namespaceOf: (release) => release.args.namespace ?? "default",
    processes: await planProcesses(profile, args.processes, { secret: args.secretProcesses }),
  });
}

export async function planTenantCharts(
  profile: ClusterProfile,
  args: TenantChartsPlanArgs,
): Promise<ChartsPlan> {
  const { namespaces, kinds = [], declaredRoles = [] } = args;
  const keys = new Map(Object.entries(args.namespaceKeys ?? {}));
  const namespaceOf = ({ namespace }: Pick<ChartArgs, "namespace">): string =>
    namespace === undefined ? (namespaces[0] ?? "") : (keys.get(namespace) ?? namespace);
  const charts = Object.entries(args.charts ?? {});
  const allowed = [...new Set([...keys.keys(), ...namespaces])].join(", ");
  refuseFaults(
    charts
      .filter(([, chart]) => !namespaces.includes(namespaceOf(chart)))
      .map(([name, chart]) => ({
        path: [name, "namespace"],
        message: `"${namespaceOf(chart)}" is not one of the tenant's namespaces: ${allowed}.`,
      })),
  );
  const marked = charts.map(([name, chart]) => [name, { secret: args.secret, ...chart }] as const);
  return planReleases(
    { charts: Object.fromEntries(marked) },
    {
      profile,
      owner: currentOwner(),
      provided: namespaces,
      kinds,
      pr: args.pr,
      namespaceKeys: args.namespaceKeys,
      namespaceOf: (release) => namespaceOf(release.args),
      tenant: { pullRequest: args.pr !== undefined, declaredRoles },
      processes: args.processes,
    },
  ).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.faults.map((fault) => ({
        ...fault,
        path: fault.path.slice(fault.path[0] === "processes" ? 0 : 1),
      })),
    );
  });
}
