import { clusterFolder } from "../../lib/host/folders";
import { API_SERVICE } from "../../lib/model/api-services";
import { describeObject } from "../../lib/model/kube-object";
import { HPA } from "../../lib/model/scalers";
import type { Check, LiveStack } from "../core/addon";
import { MAIN_CLUSTER } from "../core/model/stack";
import { assertProcessesRun, PARTS } from "./live/probes";
import { PROMETHEUS_SERVICE, RESOURCE_METRICS } from "./model/names";
import { readsResourceMetrics, unservedWarnings } from "./model/readers";

const ALL_IS_WELL = {
  server: "It serves metrics.k8s.io.",
  prometheus: `It answers at ${PROMETHEUS_SERVICE}, and over TLS.`,
};

export function metricsChecks({ owner, outputs }: LiveStack): Check[] {
  const has = { server: outputs?.metrics?.server, prometheus: outputs?.metrics?.prometheusService };
  return PARTS.filter(({ key }) => has[key]).map((part) => ({
    subject: part.title,
    apiService: part.key === "server" ? RESOURCE_METRICS : undefined,
    async run(client) {
      await assertProcessesRun(part, clusterFolder(owner.stack, MAIN_CLUSTER));
      const obstacle = await part.obstacle(client);
      return [
        {
          subject: part.title,
          status: obstacle ? "failed" : "ok",
          message: obstacle ?? ALL_IS_WELL[part.key],
        },
      ];
    },
  }));
}

/** Finds the HPAs, KEDA's too, that wait for metrics which nothing serves. */
export const READERS_CHECK: Check = {
  subject: "HPAs",
  async run(client) {
    if (await client.get({ ...API_SERVICE, name: RESOURCE_METRICS })) return [];
    const readers = (await client.list(HPA)).filter(readsResourceMetrics).map(describeObject);
    return unservedWarnings(readers).map((message) => ({
      subject: "HPAs",
      status: "warning",
      message,
    }));
  },
};
