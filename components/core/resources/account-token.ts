import { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { SECRET } from "../../../lib/model/kinds";
import type { KubeObject } from "../../../lib/model/kube-object";
import type { Lifecycle } from "./lifecycle";

export interface AccountTokenSpec {
  kubeconfig: string;
  /** The token's Secret. A new `uid` means a new token. */
  secret: { namespace?: string; name: string; uid: string };
}

/** Reads the token that Kubernetes puts in a Secret. The provider's own wait looks only twice a second. */
export const lifecycle: Lifecycle<AccountTokenSpec, { token: string }> = {
  async create({ kubeconfig, secret: { namespace, name } }) {
    const client = new KubeClient(kubeconfig);
    const ref = { ...SECRET, namespace, name };
    let token = "";
    const obstacle = async (): Promise<string | undefined> => {
      const secret = await client.get<KubeObject & { data?: { token?: string } }>(ref);
      token = Buffer.from(secret?.data?.token ?? "", "base64").toString();
      return token === "" ? "the controller manager has not filled it in" : undefined;
    };
    await waitUntil(`the token in Secret ${name}`, obstacle, {
      timeoutMs: 120_000,
      intervalMs: 25,
    });
    return { token };
  },
};
