import { mergeValues } from "../../lib/model/json";
import { describeObject } from "../../lib/model/kube-object";
import type { Addon, AddonPlan, PlatformOf } from "../core/addon";
import { METRICS_NAMESPACE, RESOURCE_METRICS } from "./model/names";
import { hasResourceMetric, readsResourceMetrics, unservedWarnings } from "./model/readers";
import { metricsSection, type MetricsStack } from "./schema";

/** KEDA's chart turns the operator's metrics off by default. */
const KEDA_SERVES_METRICS = { prometheus: { operator: { enabled: true } } };

const isWanted = ({ metrics }: MetricsStack): boolean =>
  Boolean(metrics?.server || metrics?.prometheus);

/** Whether the cluster is known to come without metrics-server, and the stack does not ask for one. */
function lacksServer({ cluster, metrics }: MetricsStack, platformOf: PlatformOf): boolean {
  const { createsCluster, hasMetricsServer } = platformOf(cluster);
  return createsCluster && !hasMetricsServer && !metrics?.server;
}

const warnOfReaders: AddonPlan["warnings"] = (others) => {
  const objects = others.flatMap((each) => each.objects);
  if (objects.some(({ metadata }) => metadata.name === RESOURCE_METRICS)) return [];
  return unservedWarnings(objects.filter(readsResourceMetrics).map(describeObject));
};

export const metrics = {
  name: "metrics",
  title: "metrics-server and Prometheus",
  sections: { metrics: metricsSection.optional().describe("metrics-server and Prometheus.") },

  withDefaults({ metrics: wanted, keda }) {
    if (!wanted?.prometheus || keda.mode !== "install" || keda.source !== "chart") return {};
    return { keda: { ...keda, values: mergeValues(KEDA_SERVES_METRICS, keda.values ?? {}) } };
  },
  home: (spec) => (isWanted(spec) ? METRICS_NAMESPACE : undefined),
  readsNodeMetrics: isWanted,

  warnings(spec, platformOf) {
    const readers = Object.values(spec.tenants)
      .flatMap(({ scaledObjects = {} }) => Object.entries(scaledObjects))
      .filter(([, { triggers }]) => hasResourceMetric(triggers))
      .map(([name]) => `ScaledObject ${name}`);
    return lacksServer(spec, platformOf) ? unservedWarnings(readers) : [];
  },

  outputKeys(spec) {
    const urls = spec.metrics?.prometheus && { prometheusService: "", prometheusUrl: "" };
    return isWanted(spec) ? { metrics: { server: "", ...urls } } : {};
  },

  tools({ cluster, metrics: wanted }, platformOf) {
    if (!platformOf(cluster).addonsOnHost) return [];
    return [
      ...(wanted?.server ? (["metrics-server"] as const) : []),
      ...(wanted?.prometheus ? (["prometheus"] as const) : []),
    ];
  },

  async plan(spec, context) {
    const plan = isWanted(spec)
      ? await (await import("./stack")).planStackMetrics(spec, context)
      : { declare: () => ({ ready: [] }) };
    return lacksServer(spec, context.platformOf) ? { ...plan, warnings: warnOfReaders } : plan;
  },

  async checks(spec, stack, platformOf) {
    const { metricsChecks, READERS_CHECK } = await import("./health");
    const isBare = stack.outputs && lacksServer(spec, platformOf);
    return [...metricsChecks(stack), ...(isBare ? [READERS_CHECK] : [])];
  },
} satisfies Addon<MetricsStack>;
