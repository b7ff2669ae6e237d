import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { SECRET } from "../../../lib/model/kinds";
import type { KubeObject } from "../../../lib/model/kube-object";

export interface SecretContent {
  type: string;
  /** In base64, as the API has it. */
  data: Record<string, string>;
}

/** What to put in a copy of the Secret `namespace/name`. */
export async function readSecretToCopy(client: KubeClient, source: string): Promise<SecretContent> {
  const [namespace, name = ""] = source.split("/");
  const ref = { ...SECRET, namespace, name };
  const secret = await client.get<KubeObject & Partial<SecretContent>>(ref);
  if (!secret) {
    throw new ScalebedError(
      `There is no Secret ${source} to copy. Create it, or correct copyFrom.`,
    );
  }
  // A token's type ties it to an account in the source's namespace, so its copy is plain data.
  const tied = secret.type === "kubernetes.io/service-account-token";
  return { type: tied ? "Opaque" : (secret.type ?? "Opaque"), data: secret.data ?? {} };
}
