import { isDeepStrictEqual } from "node:util";
import { KubeClient } from "../../../lib/kube/client";
import { messageOf } from "../../../lib/model/errors";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { readSecretToCopy, type SecretContent } from "../live/secrets";

export interface SecretSourceSpec {
  kubeconfig: string;
  /** `namespace/name`. */
  source: string;
}

function read({ kubeconfig, source }: SecretSourceSpec): Promise<SecretContent> {
  return readSecretToCopy(new KubeClient(kubeconfig), source);
}

/** Reads a Secret to copy, on a cluster that could not be asked while planning. */
export const lifecycle: Lifecycle<SecretSourceSpec, SecretContent> = {
  create: read,

  // A failure is a problem to report, not an error: the same update may bring the cluster back.
  inspect: (spec, copied) =>
    read(spec).then(
      (live) =>
        isDeepStrictEqual(live, copied) ? undefined : { description: `${spec.source} has changed` },
      (error: unknown) => ({ description: messageOf(error) }),
    ),
};
