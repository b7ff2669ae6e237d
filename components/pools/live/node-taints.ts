import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import type { ObjectMetadata } from "../../../lib/model/kube-object";
import { NODE, type Node } from "../../../lib/model/node";
import type { Taint } from "../../../lib/model/taints";

export interface TaintChange {
  add?: readonly Taint[];
  /** Matched by key and effect. */
  remove?: readonly Taint[];
  /** Set in the same write. */
  metadata?: Pick<ObjectMetadata, "labels" | "annotations">;
}

/** Changes some of a node's taints. They are one list, which controllers write to as well. */
export async function changeTaints(
  client: KubeClient,
  name: string,
  { add = [], remove = [], metadata }: TaintChange,
): Promise<void> {
  const ref = { ...NODE, name };
  const stays = (taint: Taint): boolean =>
    ![...add, ...remove].some(({ key, effect }) => key === taint.key && effect === taint.effect);
  for (;;) {
    const node = await client.connection.json<Node>("GET", await client.pathOf(ref));
    try {
      await client.patch(ref, {
        metadata: { ...metadata, resourceVersion: node.metadata.resourceVersion },
        spec: { taints: [...(node.spec?.taints ?? []).filter(stays), ...add] },
      });
      return;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
  }
}
