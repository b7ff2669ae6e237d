// Questions to a cluster that was there before the stack.
import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { CRD } from "../../../lib/model/kinds";
import type { KubeObject } from "../../../lib/model/kube-object";
import { parseKubeconfig } from "../../../lib/model/kubeconfig/parse";
import { foreignObjects } from "../../core/live/ownership";
import { claimantOf, isOwnedBy, type Owner } from "../../core/model/marks";
import { isOnThisMachine } from "../model/reach";
import { KUEUE_GROUP } from "../model/settings";
import { webhookObstacle } from "./readiness";

/** Who installed the cluster's Kueue, if there is one that is not the stack's. One that does not work is refused. */
export async function foreignKueue(client: KubeClient, owner: Owner): Promise<string | undefined> {
  const crd = await client.get({
    ...CRD,
    name: `workloads.${KUEUE_GROUP}`,
  });
  if (!crd || isOwnedBy(crd, owner)) return undefined;
  const obstacle = await webhookObstacle(client);
  if (obstacle === undefined) return claimantOf(crd);
  throw new ScalebedError(
    `The cluster at ${client.connection.server} has Kueue's CRDs, which belong to ${claimantOf(crd)}, ` +
      `but no Kueue 0.15 or later that works: ${obstacle}\nHave their owner repair or remove it.`,
  );
}

/** The objects that the cluster lacks, or has from this stack. Others' are used as they are. */
export async function notOthers<T extends KubeObject>(
  client: KubeClient,
  objects: readonly T[],
  owner: Owner,
): Promise<T[]> {
  const theirs = await foreignObjects(client, objects, owner);
  return objects.filter((object) => !theirs.has(object));
}

/** Where kubeadm tells new nodes to find the API server. On kind, other containers reach it there too. */
export async function advertisedServer(client: KubeClient): Promise<string | undefined> {
  const info = await client.get<KubeObject & { data?: { kubeconfig?: string } }>({
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace: "kube-public",
    name: "cluster-info",
  });
  const { clusters } = parseKubeconfig(
    info?.data?.kubeconfig ?? "",
    "The ConfigMap cluster-info",
    "",
  );
  const server = clusters?.[0]?.cluster?.server;
  return server && !isOnThisMachine(server) ? server : undefined;
}
