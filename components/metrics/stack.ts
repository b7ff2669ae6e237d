// metrics-server and Prometheus, as a stack file declares them.
import type { Fault } from "../../lib/model/errors";
import type { AddonPlan, PlanContext } from "../core/addon";
import type { UsersObjects } from "../core/model/stack";
import { Metrics } from ".";
import { METRICS_NAMESPACE, RESOURCE_METRICS } from "./model/names";
import type { MetricsStack } from "./schema";

function otherServers(others: readonly UsersObjects[]): Fault[] {
  const message = `Both this and metrics.server define the APIService ${RESOURCE_METRICS}. Keep one of the two.`;
  return others
    .filter(({ objects }) => objects.some(({ metadata }) => metadata.name === RESOURCE_METRICS))
    .map(({ path }) => ({ path, message }));
}

export async function planStackMetrics(
  { cluster: section, metrics, pr }: MetricsStack,
  { profile, platformOf }: PlanContext,
): Promise<AddonPlan> {
  const plan = await Metrics.plan(profile, metrics, {
    pr,
    hasServer: platformOf(section).hasMetricsServer,
  });
  const { server, prometheus } = plan.install;
  return {
    homes: server || prometheus ? [METRICS_NAMESPACE] : [],
    clashes: (others) => (server ? otherServers(others) : []),
    declare({ cluster }) {
      const component = new Metrics("metrics", { cluster, plan });
      return { ready: [component], outputs: { metrics: component.output } };
    },
  };
}
