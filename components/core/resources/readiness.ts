import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import {
  describeUnready,
  findUnready,
  waitForObjects,
  type WaitTarget,
} from "../../../lib/kube/readiness";
import type { Lifecycle } from "./lifecycle";

export interface ReadinessSpec {
  kubeconfig: string;
  /** Completes "waiting for ...". */
  goal: string;
  targets: WaitTarget[];
  timeoutMs: number;
  /** Any change of it makes the resource wait again. */
  revision: string;
}

/** Exists once some objects are ready. What depends on it can count on them. */
export const lifecycle: Lifecycle<ReadinessSpec> = {
  async create({ kubeconfig, goal, targets, timeoutMs }) {
    await waitForObjects(new KubeClient(kubeconfig), goal, targets, timeoutMs);
    return {};
  },

  async inspect({ kubeconfig, targets }) {
    // A cluster that does not answer is its own resource's business: that may be about to restart it.
    const description = await findUnready(new KubeClient(kubeconfig), targets).then(
      describeUnready,
      (error: unknown) => {
        if (error instanceof KubeError) return error.message;
        throw error;
      },
    );
    return description ? { description } : undefined;
  },
};
