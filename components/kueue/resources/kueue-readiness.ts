import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { kueueObstacle, waitForKueue } from "../live/readiness";

export interface KueueReadinessSpec {
  kubeconfig: string;
  /** Changes whenever Kueue is changed or restarted, so that the update waits for it again. */
  revision: unknown;
}

export const lifecycle: Lifecycle<KueueReadinessSpec> = {
  async create({ kubeconfig }) {
    await waitForKueue(new KubeClient(kubeconfig));
    return {};
  },

  async inspect({ kubeconfig }) {
    // A cluster that does not answer is its own resource's business: that may be about to restart it.
    const description = await kueueObstacle(new KubeClient(kubeconfig)).catch((error: unknown) => {
      if (error instanceof KubeError) return error.message;
      throw error;
    });
    return description === undefined ? undefined : { description };
  },
};
