import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { NAMESPACE } from "../../../lib/model/kinds";

/** The UID of `kube-system`. It stays through new addresses and credentials, and no other cluster has it. */
export async function readIdentity(client: KubeClient): Promise<string> {
  const uid = (await client.get({ ...NAMESPACE, name: "kube-system" }))?.metadata.uid;
  if (uid) return uid;
  throw new ScalebedError(
    `${client.connection.server} has no kube-system namespace, so it is not a Kubernetes API server.`,
  );
}

export const FORGET_STACK =
  "If the stack's cluster is gone for good, forget the stack with: pulumi stack rm --force --preserve-config";

export function anotherCluster(server: string, found: string, recorded: string): ScalebedError {
  return new ScalebedError(
    `The cluster at ${server} is not the one that this stack was brought up on: its kube-system ` +
      `namespace has the UID ${found}, not ${recorded}.\n` +
      `Point the stack back at its cluster, and take it down there before moving it. ${FORGET_STACK}`,
  );
}

export async function requireIdentity(client: KubeClient, recorded: string): Promise<void> {
  const found = await readIdentity(client);
  if (found !== recorded) throw anotherCluster(client.connection.server, found, recorded);
}
