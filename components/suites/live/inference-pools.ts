import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";

/** The stable group first. A cluster often has the CRDs of both, so only instances tell. */
const GROUPS = ["inference.networking.k8s.io", "inference.networking.x-k8s.io"];

async function hasPools(client: KubeClient, group: string, namespace?: string): Promise<boolean> {
  const served = await client.connection
    .json<{ versions: { groupVersion: string }[] }>("GET", `/apis/${group}`)
    .catch((error: unknown) => {
      if (hasStatus(error, 404)) return { versions: [] };
      throw error;
    });
  // A group's preferred version need not have every kind.
  for (const { groupVersion: apiVersion } of served.versions) {
    for await (const { items } of client.pages({ apiVersion, kind: "InferencePool", namespace })) {
      if (items.length > 0) return true;
    }
  }
  return false;
}

/** The API group of the InferencePools in the namespace, or else of any in the cluster. */
export async function inferencePoolGroup(
  client: KubeClient,
  namespace: string | undefined,
  { tries, intervalMs }: { tries: number; intervalMs: number },
): Promise<string | undefined> {
  for (let attempt = 1; attempt <= tries; attempt++) {
    if (attempt > 1) await sleep(intervalMs);
    for (const scope of new Set([namespace, undefined])) {
      for (const group of GROUPS) if (await hasPools(client, group, scope)) return group;
    }
  }
  return undefined;
}
