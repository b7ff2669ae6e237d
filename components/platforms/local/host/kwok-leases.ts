import pMap from "p-map";
import { KubeClient } from "../../../../lib/kube/client";
import { NODE } from "../../../../lib/model/node";
import { matchesLabels } from "../../../../lib/model/selectors";
import { KWOK_ANNOTATION, NODE_LEASE } from "./kwok-nodes";

/** Deletes a stopped kwok's Leases. The next would leave every pod as it is until they had expired. */
export async function releaseNodes(kubeconfig: string): Promise<void> {
  const client = new KubeClient(kubeconfig);
  const nodes = (await client.list(NODE)).filter(({ metadata }) =>
    matchesLabels({ matchLabels: KWOK_ANNOTATION }, metadata.annotations ?? {}),
  );
  await pMap(nodes, ({ metadata: { name } }) => client.delete({ ...NODE_LEASE, name }), {
    concurrency: 16,
  });
}
