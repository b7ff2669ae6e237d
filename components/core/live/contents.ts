// What a namespace holds, of every kind.
import pMap from "p-map";
import type { KubeClient } from "../../../lib/kube/client";
import { deletableKinds } from "../../../lib/kube/discovery";
import { hasStatus } from "../../../lib/kube/errors";
import type { KubeObject } from "../../../lib/model/kube-object";
import { AT_ONCE } from "./lookup";

const accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/** The objects with their metadata alone. Kinds that we may not list are left out. */
export async function contentsOf(
  client: KubeClient,
  namespace: string,
  labelSelector?: string,
): Promise<KubeObject[]> {
  const kinds = (await deletableKinds(client)).filter(
    ({ namespaced, kind }) => namespaced && kind !== "Event",
  );
  const lists = await pMap(
    kinds,
    async ({ apiVersion, kind }) => {
      try {
        const path = await client.pathOf({ apiVersion, kind, namespace });
        const options = { headers: { accept }, query: { labelSelector } };
        const { items } = await client.connection.json<{ items: KubeObject[] | null }>(
          "GET",
          path,
          options,
        );
        return (items ?? []).map(({ metadata }) => ({ apiVersion, kind, metadata }));
      } catch (error) {
        if (hasStatus(error, 403, 404, 405)) return [];
        throw error;
      }
    },
    AT_ONCE,
  );
  return lists.flat();
}
