import type { KedaPlan } from ".";
import type { TenantPlan } from "../tenants";
import { API_SERVICE } from "../../lib/model/api-services";
import { crdRemedy } from "../charts/model/claims";
import { objectsOf, type ChartsPlan } from "../charts/model/plan";
import { refuseFaults, type Fault } from "../../lib/model/errors";
import { EXTERNAL_METRICS } from "./model/state";
import { identityOf } from "../../lib/model/kinds";
import { describeObject } from "../../lib/model/kube-object";
import { someOf } from "../../lib/model/text";
import { PREFIX } from "../../program/reading/config-keys";

const METRICS_API = identityOf({ ...API_SERVICE, metadata: { name: EXTERNAL_METRICS } });

/** Refuses releases that define an object of the stack's KEDA, as prometheus-adapter does. */
export function refuseKedaClashes(
  { output, manifests }: KedaPlan,
  charts: ChartsPlan,
  tenants: readonly TenantPlan[],
): void {
  if (output?.managedBy !== "scalebed") return;
  const kedas = new Set([
    METRICS_API,
    ...(manifests ? objectsOf(manifests.release) : []).map(identityOf),
  ]);
  const faultsIn = (plan: ChartsPlan | undefined, pathTo: (section: string) => string[]): Fault[] =>
    (plan?.releases ?? []).flatMap((release) => {
      const shared = objectsOf(release).filter((object) => kedas.has(identityOf(object)));
      if (shared.length === 0) return [];
      const why = shared.map(identityOf).includes(METRICS_API)
        ? " A cluster has only one provider of external metrics."
        : "";
      return {
        path: [...pathTo(release.section), release.name],
        message:
          `Both this and the stack's KEDA define ${someOf(shared.map(describeObject))}.${why} ` +
          `Set keda.mode: none to go without that KEDA, or leave them out with omit.${crdRemedy(shared)}`,
      };
    });
  refuseFaults([
    ...faultsIn(charts, (section) => [PREFIX + section]),
    ...tenants.flatMap(({ name, charts: plan }) =>
      faultsIn(plan, (section) => [`${PREFIX}tenants`, name, section]),
    ),
  ]);
}
