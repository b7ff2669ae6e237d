import { randomUUID } from "node:crypto";
import { absent, refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { waitUntil } from "../../../lib/kube/wait";
import { formatDuration } from "../../../lib/model/duration";
import { ScalebedError } from "../../../lib/model/errors";
import { conditionOf, type ConditionedObject, type Manifest } from "../../../lib/model/kube-object";
import { SCALED_OBJECT } from "../../../lib/model/scalers";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import type { Finding } from "../../core/model/health";
import { ownerSelector, withMarks, type Owner } from "../../core/model/marks";

const CANARY = "scalebed.dev/canary";
const FINALIZER_MS = 30_000;

export interface CanaryOptions {
  owner: Owner;
  /** One that KEDA watches. */
  namespace: string;
  /** Default: 2 minutes. */
  timeoutMs?: number;
}

/** Its pod is gated, so it pulls no image and wakes no pool. */
function workload(name: string, namespace: string): Manifest {
  const labels = { [CANARY]: name };
  const pod = {
    schedulingGates: [{ name: CANARY }],
    automountServiceAccountToken: false,
    containers: [{ name: "canary", image: "registry.k8s.io/pause:3.10" }],
  };
  return {
    ...DEPLOYMENT,
    metadata: { name, namespace, labels },
    spec: {
      replicas: 0,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: pod },
    },
  };
}

/** A trigger that is active for hours around now, and needs nothing outside KEDA. */
function scaler({ metadata }: Manifest): Manifest {
  const inHours = (hours: number): string =>
    `0 ${(new Date().getUTCHours() + hours + 24) % 24} * * *`;
  const window = { timezone: "UTC", start: inHours(-2), end: inHours(3), desiredReplicas: "1" };
  return {
    ...SCALED_OBJECT,
    metadata,
    spec: {
      scaleTargetRef: { name: metadata.name },
      pollingInterval: 1,
      maxReplicaCount: 1,
      triggers: [{ type: "cron", metadata: window }],
    },
  };
}

/** Removes the stack's canaries, also those of a run that was killed. */
async function removeCanaries(client: KubeClient, options: CanaryOptions): Promise<void> {
  const { owner, namespace } = options;
  const query = { namespace, labelSelector: `${CANARY},${ownerSelector(owner)}` };
  for (const kind of [SCALED_OBJECT, DEPLOYMENT]) {
    for (const object of await client.list({ ...kind, ...query })) {
      const ref = refOf(object);
      await client.delete(ref, object.metadata.uid);
      const deadline = Date.now() + FINALIZER_MS;
      const obstacle = async (): Promise<string | undefined> => {
        if (!(await client.get(ref))) return undefined;
        // A dead operator never lets go, and the namespace could then not be deleted.
        if (Date.now() > deadline) {
          await client.patch(ref, { metadata: { finalizers: null } }).catch(absent);
        }
        return "it is still terminating";
      };
      await waitUntil(`${kind.kind} ${ref.name} to go`, obstacle, { timeoutMs: 2 * FINALIZER_MS });
    }
  }
}

async function scaleFromZero(client: KubeClient, options: CanaryOptions): Promise<void> {
  const { owner, namespace, timeoutMs = 120_000 } = options;
  const name = `scalebed-canary-${randomUUID().slice(0, 8)}`;
  const deployment = withMarks(workload(name, namespace), owner);
  await client.create(deployment);
  // KEDA's webhook refuses a ScaledObject until its cache has the target.
  const scaledObject = scaler(deployment);
  let created = false;
  const obstacle = async (): Promise<string | undefined> => {
    try {
      if (!created) await client.create(scaledObject);
      created = true;
    } catch (error) {
      if (hasStatus(error, 400, 403, 404) && error.message.includes("not found"))
        return error.message;
      throw error;
    }
    const live = await client.get<Manifest & { spec: { replicas: number } }>(refOf(deployment));
    if (live && live.spec.replicas > 0) return undefined;
    const state = await client.get<ConditionedObject>(refOf(scaledObject));
    return (state && conditionOf(state, "Ready")?.message) ?? "KEDA has not looked at it";
  };
  await waitUntil("a ScaledObject to scale from 0", obstacle, { timeoutMs, intervalMs: 250 });
}

/** Has the cluster's KEDA scale a Deployment from 0, and removes both again. */
export async function runCanary(client: KubeClient, options: CanaryOptions): Promise<Finding> {
  const subject = "canary";
  const began = Date.now();
  try {
    await scaleFromZero(client, options).finally(() => removeCanaries(client, options));
  } catch (error) {
    if (!(error instanceof ScalebedError)) throw error;
    return { subject, status: "failed", message: error.message };
  }
  const took = formatDuration(Math.ceil((Date.now() - began) / 1000) * 1000);
  const message = `KEDA scaled a Deployment in ${options.namespace} from 0, and it is gone again (${took}).`;
  return { subject, status: "ok", message };
}
