import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import type { Owner } from "../../core/model/marks";
import type { Lifecycle } from "../../core/resources/lifecycle";
import {
  refOfSecret,
  removeCertificates,
  seedCertificates,
} from "../../processes/certificate-secret";
import type { CertificateSecret } from "../../processes/model";

export interface KueueCertificatesSpec {
  kubeconfig: string;
  owner: Owner;
  secret: CertificateSecret;
}

export interface KueueCertificates {
  /** The Secret's. Another one has other certificates. */
  uid: string;
}

/** Left to fill the Secret itself, Kueue waits up to a minute for the kubelet to show it the files. */
export const lifecycle: Lifecycle<KueueCertificatesSpec, KueueCertificates> = {
  async create({ kubeconfig, owner, secret }) {
    const { metadata } = await seedCertificates(
      new KubeClient(kubeconfig),
      secret,
      "kueue-ca",
      owner,
    );
    return { uid: metadata.uid ?? "" };
  },

  async inspect({ kubeconfig, secret }) {
    try {
      const live = await new KubeClient(kubeconfig).get(refOfSecret(secret));
      return live ? undefined : { description: `the Secret ${secret.name} is gone` };
    } catch (error) {
      // A cluster that does not answer is its own resource's business.
      if (error instanceof KubeError) return { description: error.message };
      throw error;
    }
  },

  delete: ({ kubeconfig, owner, secret }) =>
    removeCertificates(new KubeClient(kubeconfig), secret, owner),
};
