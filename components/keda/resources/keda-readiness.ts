import { KubeClient } from "../../../lib/kube/client";
import type { Owner } from "../../core/model/marks";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { kedaObstacle, waitForKeda, type KedaInstallation } from "../live/readiness";

export interface KedaReadinessSpec extends KedaInstallation {
  kubeconfig: string;
  owner: Owner;
  /** Changes whenever KEDA is changed or restarted, so that the update waits for it again. */
  revision: unknown;
}

export const lifecycle: Lifecycle<KedaReadinessSpec> = {
  async create(spec) {
    await waitForKeda(new KubeClient(spec.kubeconfig), spec, spec.owner);
    return {};
  },

  async inspect(spec) {
    const description = await kedaObstacle(new KubeClient(spec.kubeconfig), spec);
    return description === undefined ? undefined : { description };
  },
};
