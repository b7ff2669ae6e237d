import { KubeClient } from "../../../lib/kube/client";
import type { Owner } from "../../core/model/marks";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { removeCertificates, seedCertificates } from "../../processes/certificate-secret";
import type { CertificateSecret } from "../../processes/model";

export interface KedaCertificatesSpec {
  kubeconfig: string;
  owner: Owner;
  secret: CertificateSecret;
}

/**
 * The first content of KEDA's certificate Secret. Left to itself, the operator writes it and restarts,
 * while the other two pods back off from mounting it. From here on it is the operator's to renew.
 */
export const lifecycle: Lifecycle<KedaCertificatesSpec> = {
  async create({ kubeconfig, owner, secret }) {
    await seedCertificates(new KubeClient(kubeconfig), secret, "KEDA", owner);
    return {};
  },

  delete: ({ kubeconfig, owner, secret }) =>
    removeCertificates(new KubeClient(kubeconfig), secret, owner),
};
