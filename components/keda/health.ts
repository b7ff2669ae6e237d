import type { Finding } from "../core/model/health";
import { kedaDifferences, type KedaWish } from "./model/decision";
import type { Owner } from "../core/model/marks";
import type { KubeClient } from "../../lib/kube/client";
import { readKedaState } from "./live/state";
import { metricsObstacle } from "./live/probes";

/** Whether KEDA is there, is the one that was asked for, and answers for metrics. */
export async function checkKeda(
  client: KubeClient,
  owner: Owner,
  wanted: Pick<KedaWish, "version" | "namespace">,
): Promise<Finding[]> {
  const failed = (message: string): Finding[] => [{ subject: "KEDA", status: "failed", message }];
  const state = await readKedaState(client, owner);
  if (state.is === "absent") return failed("The cluster has no KEDA.");
  const health = state.is === "ours" ? state.health : state;
  if ("problem" in health) return failed(`${health.problem} ${health.remedy}`);

  const { version, namespace, managedBy } = health.found;
  const obstacle = await metricsObstacle(client, namespace);
  if (obstacle !== undefined) return failed(obstacle);
  const differences = kedaDifferences(health, wanted);
  return [
    {
      subject: "KEDA",
      status: differences.length > 0 ? "warning" : "ok",
      message: [
        `${version} in ${namespace}, managed by ${managedBy}, serves metrics.`,
        ...differences,
      ].join(" "),
    },
  ];
}
