import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../../../lib/host/say";
import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { ScalebedError } from "../../../lib/model/errors";
import { SCALED_OBJECT } from "../../../lib/model/scalers";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { verdictOn, type Verdict } from "../live/verdict";

export interface ScaledObjectReadinessSpec {
  kubeconfig: string;
  namespace: string;
  name: string;
  /** Any change of it makes the resource ask KEDA again. */
  revision: string;
}

const PATIENCE_MS = 30_000;

/**
 * KEDA does not say which generation its conditions are about. So a verdict on an object that has
 * been edited counts only once it has stood for this long.
 */
const SETTLING_MS: Record<Verdict["is"], number> = {
  ready: 2000,
  failing: 2000,
  invalid: 8000,
  unseen: PATIENCE_MS,
};

async function look(
  client: KubeClient,
  { namespace, name }: ScaledObjectReadinessSpec,
): Promise<Verdict & { isEdited?: boolean }> {
  try {
    const live = await client.get({ ...SCALED_OBJECT, namespace, name });
    if (!live) return { is: "unseen", reason: "it does not exist" };
    return { ...(await verdictOn(client, live)), isEdited: live.metadata.generation !== 1 };
  } catch (error) {
    if (error instanceof KubeError) return { is: "unseen", reason: error.message };
    throw error;
  }
}

async function settledVerdict(spec: ScaledObjectReadinessSpec): Promise<Verdict> {
  const client = new KubeClient(spec.kubeconfig);
  const deadline = Date.now() + PATIENCE_MS;
  let standing = { is: "", since: 0 };
  for (;;) {
    const { isEdited = true, ...verdict } = await look(client, spec);
    const now = Date.now();
    if (verdict.is !== standing.is) standing = { is: verdict.is, since: now };
    const wait = isEdited || verdict.is === "unseen" ? SETTLING_MS[verdict.is] : 0;
    if (now >= Math.min(standing.since + wait, deadline)) return verdict;
    await sleep(100);
  }
}

/** Exists unless KEDA rejects the ScaledObject. A trigger that fails only for now gets a warning. */
export const lifecycle: Lifecycle<ScaledObjectReadinessSpec> = {
  async create(spec) {
    const { is, reason } = await settledVerdict(spec);
    const subject = `ScaledObject ${spec.namespace}/${spec.name}`;
    if (is === "invalid") throw new ScalebedError(`KEDA rejects ${subject}: ${reason}`);
    if (is !== "ready") say(`warning: ${subject} is not ready yet: ${reason}`);
    return {};
  },

  async inspect(spec) {
    const { is, reason } = await look(new KubeClient(spec.kubeconfig), spec);
    return is === "invalid" ? { description: reason } : undefined;
  },
};
