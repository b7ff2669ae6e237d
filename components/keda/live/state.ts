import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { API_SERVICE, type ApiService } from "../../../lib/model/api-services";
import { CRD } from "../../../lib/model/kinds";
import { qualifiedName, type KubeObject } from "../../../lib/model/kube-object";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import type { Owner } from "../../core/model/marks";
import { kedaDecision, type KedaDecision, type KedaWish } from "../model/decision";
import {
  EXTERNAL_METRICS,
  kedaStateOf,
  OPERATOR_LABEL,
  SCALED_OBJECT_CRD,
  type Deployment,
  type KedaEvidence,
  type KedaState,
} from "../model/state";

const SUBSCRIPTION = { apiVersion: "operators.coreos.com/v1alpha1", kind: "Subscription" };

/** Red Hat's package and the community's. */
const OLM_PACKAGES = ["openshift-custom-metrics-autoscaler-operator", "keda"];

async function gatherEvidence(client: KubeClient): Promise<KedaEvidence> {
  const labelSelector = `${OPERATOR_LABEL.key}=${OPERATOR_LABEL.value}`;
  const [crd, apiService, labelled, subscriptions] = await Promise.all([
    client.get({ ...CRD, name: SCALED_OBJECT_CRD }),
    client.get<ApiService>({ ...API_SERVICE, name: EXTERNAL_METRICS }),
    client.list<Deployment>({ ...DEPLOYMENT, labelSelector }),
    client.list<KubeObject & { spec?: { name?: string } }>(SUBSCRIPTION),
  ]);
  // A renamed operator lacks the label, but lives beside its metrics adapter.
  const namespace = apiService?.spec?.service?.namespace;
  const neighbours = namespace ? await client.list<Deployment>({ ...DEPLOYMENT, namespace }) : [];
  const byName = new Map([...labelled, ...neighbours].map((each) => [qualifiedName(each), each]));
  return {
    crd,
    apiService,
    deployments: [...byName.values()],
    subscriptions: subscriptions.filter(({ spec }) => OLM_PACKAGES.includes(spec?.name ?? "")),
  };
}

/** What KEDA the cluster has, as the stack `owner` sees it. An unreachable cluster is an error. */
export async function readKedaState(client: KubeClient, owner: Owner): Promise<KedaState> {
  try {
    return kedaStateOf(await gatherEvidence(client), owner);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return {
      is: "forbidden",
      problem: `These credentials may not find out whether the cluster has KEDA. ${error.message}`,
      remedy:
        "Let them get customresourcedefinitions and apiservices, and list deployments (and, with " +
        "OLM, subscriptions) in all namespaces.",
    };
  }
}

/** Whether a stack on a standing cluster installs KEDA or uses the one there. Throws when neither can work. */
export async function decideKeda(
  client: KubeClient,
  wish: KedaWish & { owner: Owner },
): Promise<KedaDecision> {
  return kedaDecision(await readKedaState(client, wish.owner), wish);
}
