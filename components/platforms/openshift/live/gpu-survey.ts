import type { KubeClient } from "../../../../lib/kube/client";
import { refuseFaults, ScalebedError } from "../../../../lib/model/errors";
import { NAMESPACE } from "../../../../lib/model/kinds";
import { minorOf } from "../../../../lib/model/versions";
import type { Pool } from "../../../core/model/cluster-profile";
import { isOwnedBy, type Owner } from "../../../core/model/marks";
import { subscriptionRef, surveyOperator } from "../../../operators/live";
import type { OperatorPlan, OperatorRequest } from "../../../operators/model";
import {
  GPU_OPERATOR,
  gpuOperatorRequest,
  NFD_OPERATOR,
  NFD_REQUEST,
  untoleratedTaints,
  type ClusterPolicy,
  type GpuOperatorsPlan,
} from "../model/gpu-operators";
import { readOpenShiftFacts } from "./detect";

/** Before 4.17, a NodeFeatureDiscovery must name an image for its release. */
const OLDEST_MINOR_FOR_NFD = 17;

function refuseUntoleratedTaints(policy: ClusterPolicy, gpuPools: readonly Pool[]): void {
  refuseFaults(
    gpuPools.flatMap((pool) =>
      untoleratedTaints(policy, pool).map((taint) => ({
        path: ["scalebed:cluster", "pools", pool.name, "taints"],
        message: `${taint} would keep the GPU driver off the pool's nodes. Drop the taint, or tolerate it in spec.daemonsets.tolerations of ClusterPolicy ${policy.metadata.name}.`,
      })),
    ),
  );
}

async function requireRecentOpenShift(client: KubeClient): Promise<void> {
  const version = (await readOpenShiftFacts(client))?.version ?? "";
  if (!(version.startsWith("4.") && minorOf(version) < OLDEST_MINOR_FOR_NFD)) return;
  throw new ScalebedError(
    `Scalebed sets up Node Feature Discovery from OpenShift 4.${OLDEST_MINOR_FOR_NFD} on, and this is ${version}. Set it up yourself, and it is used.`,
  );
}

export async function surveyGpuOperators(
  client: KubeClient,
  { gpuPools, version, owner }: { gpuPools: readonly Pool[]; version: string; owner: Owner },
): Promise<GpuOperatorsPlan> {
  const [policies, discoveries, chartWorkers] = await Promise.all([
    client.list<ClusterPolicy>(GPU_OPERATOR.operand),
    client.list(NFD_OPERATOR.operand),
    client.list({
      apiVersion: "apps/v1",
      kind: "DaemonSet",
      labelSelector: "app.kubernetes.io/name=node-feature-discovery",
    }),
  ]);
  const theirPolicy = policies.find((policy) => !isOwnedBy(policy, owner));
  if (theirPolicy) refuseUntoleratedTaints(theirPolicy, gpuPools);
  const theirNfd = [...discoveries, ...chartWorkers].some((each) => !isOwnedBy(each, owner));

  // What is at work may have come from a Helm chart, so OLM is not asked about it.
  const survey = async (
    request: OperatorRequest,
    atWork: boolean,
  ): Promise<OperatorPlan | undefined> => {
    const parts = await Promise.all([
      client.get(subscriptionRef(request)),
      client.get({ ...NAMESPACE, name: request.namespace }),
    ]);
    const ours = parts.some((part) => part && isOwnedBy(part, owner));
    return atWork && !ours ? undefined : surveyOperator(client, request, owner);
  };
  const nfd = await survey(NFD_REQUEST, theirNfd);
  if (nfd?.declares.operand) await requireRecentOpenShift(client);
  return { nfd, nvidia: await survey(gpuOperatorRequest(version), theirPolicy !== undefined) };
}
