import { KubeClient } from "../../../lib/kube/client";
import { withOrigin } from "../../core/host/origin";
import type { Owner } from "../../core/model/marks";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { subscribe, subscriptionProblem, type Subscribed } from "../live/subscribe";
import { unsubscribe } from "../live/unsubscribe";
import type { OperatorRequest } from "../model/operators";

export interface OperatorSubscriptionSpec extends OperatorRequest {
  kubeconfig: string;
  owner: Owner;
}

/**
 * An OLM Subscription. It is no plain object, because editing one moves no operator and deleting
 * one removes none.
 */
export const lifecycle: Lifecycle<OperatorSubscriptionSpec, Subscribed> = {
  replaceOn: ["namespace"],

  create: (spec) => subscribe(new KubeClient(spec.kubeconfig), spec, withOrigin(spec.owner)),

  async update(spec, { result: { since } }) {
    return { ...(await lifecycle.create(spec)), since };
  },

  async inspect(spec) {
    const description = await subscriptionProblem(new KubeClient(spec.kubeconfig), spec);
    return description ? { description } : undefined;
  },

  delete: (spec, { since }) =>
    unsubscribe(new KubeClient(spec.kubeconfig), spec, { owner: withOrigin(spec.owner), since }),
};
