import { randomUUID } from "node:crypto";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus, KubeError } from "../../../lib/kube/errors";
import { API_SERVICE } from "../../../lib/model/api-services";
import { conditionOf, type ConditionedObject, type Manifest } from "../../../lib/model/kube-object";
import { HPA, SCALED_OBJECT } from "../../../lib/model/scalers";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import { withMarks, type Owner } from "../../core/model/marks";
import { EXTERNAL_METRICS } from "../model/state";

const METRICS_API = "external.metrics.k8s.io/v1beta1";
const METRICS_SERVICE = { ...API_SERVICE, name: EXTERNAL_METRICS };
const METRIC_TIMEOUT_MS = 5000;
const PROBE = "scalebed-probe";
const PROBE_TARGET = { ...DEPLOYMENT, name: PROBE };
const TRIGGER = {
  name: PROBE,
  type: "cron",
  metadata: { timezone: "UTC", start: "0 0 * * *", end: "0 1 * * *", desiredReplicas: "1" },
};

/**
 * Why external metrics do not work; undefined when they do. It asks for a metric of a ScaledObject
 * that does not exist, which only a live operator behind a live adapter can tell.
 */
export async function metricsObstacle(
  client: KubeClient,
  namespace: string,
): Promise<string | undefined> {
  const service = await client.get<ConditionedObject>(METRICS_SERVICE);
  if (!service) return `APIService ${METRICS_SERVICE.name} does not exist`;
  const available = conditionOf(service, "Available");
  if (available?.status !== "True") {
    return `APIService ${METRICS_SERVICE.name} is unavailable: ${available?.message ?? "not checked yet"}`;
  }
  try {
    await client.connection.text("GET", `/apis/${METRICS_API}/namespaces/${namespace}/${PROBE}`, {
      query: { labelSelector: `scaledobject.keda.sh/name=${PROBE}` },
      timeoutMs: METRIC_TIMEOUT_MS,
    });
    return undefined;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    // The API server has just answered. The adapter stays silent while it waits for a dead operator.
    if (error.status === 0) return "KEDA's operator does not answer for metrics";
    const fromOperator = /rpc error: code = (?!Unavailable|DeadlineExceeded|Canceled)/.test(
      error.message,
    );
    return fromOperator
      ? undefined
      : `KEDA's operator does not answer for metrics: ${error.message}`;
  }
}

function probeScaledObject(namespace: string, triggers: object[]): Manifest {
  return {
    ...SCALED_OBJECT,
    metadata: { name: `${PROBE}-${randomUUID().slice(0, 8)}`, namespace },
    spec: { scaleTargetRef: PROBE_TARGET, triggers },
  };
}

/** The webhook's failure policy is Ignore, so only a refusal shows that it is at work. */
async function refusalObstacle(
  client: KubeClient,
  object: Manifest,
  reason: RegExp,
): Promise<string | undefined> {
  try {
    await client.create(object, { dryRun: true });
    return "KEDA's webhook lets in a ScaledObject that it must refuse, so it is not being reached";
  } catch (error) {
    if (!hasStatus(error, 400, 403, 404, 422, 500)) throw error;
    return reason.test(error.message) ? undefined : error.message;
  }
}

/** Why the webhook does not work; undefined when it does. It changes nothing in the cluster. */
export function webhookObstacle(
  client: KubeClient,
  namespace: string,
): Promise<string | undefined> {
  // Contradictory replica counts would not do: the webhook only logs those.
  const twoOfOneName = probeScaledObject(namespace, [TRIGGER, TRIGGER]);
  return refusalObstacle(client, twoOfOneName, /denied the request/);
}

/**
 * Puts an HPA in the way for as long as `work` runs, and gives it a probe that asks whether the
 * webhook refuses a ScaledObject for the same target. That takes the webhook's caches and rights too.
 */
export async function withConflictProbe(
  client: KubeClient,
  namespace: string,
  owner: Owner,
  work: (obstacle: () => Promise<string | undefined>) => Promise<void>,
): Promise<void> {
  const rival: Manifest = {
    ...HPA,
    metadata: { name: PROBE, namespace },
    spec: { scaleTargetRef: PROBE_TARGET, maxReplicas: 1 },
  };
  await client.apply(withMarks(rival, owner));
  try {
    await work(() =>
      refusalObstacle(
        client,
        probeScaledObject(namespace, [TRIGGER]),
        /already managed by the hpa/,
      ),
    );
  } finally {
    await client.delete(refOf(rival));
  }
}
