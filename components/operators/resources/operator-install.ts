import { KubeClient } from "../../../lib/kube/client";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { install, installProblem, type Installation } from "../live/install";

export interface OperatorInstallSpec extends Installation {
  kubeconfig: string;
}

/** Apart from the Subscription, so that a destroy still finds that one when this has failed. */
export const lifecycle: Lifecycle<OperatorInstallSpec> = {
  async create(spec) {
    await install(new KubeClient(spec.kubeconfig), spec);
    return {};
  },

  async inspect(spec) {
    const description = await installProblem(new KubeClient(spec.kubeconfig), spec);
    return description ? { description } : undefined;
  },
};
