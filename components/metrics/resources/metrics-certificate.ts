import type { KeyPair } from "../../../lib/host/pki";
import type { Lifecycle } from "../../core/resources/lifecycle";

export interface CertificateSpec {
  hosts: string[];
}

export interface Certificate extends KeyPair {
  /** The certificate of its authority, whose key is not kept. */
  authority: string;
}

/** A serving certificate that lives in the stack's state. */
export const lifecycle: Lifecycle<CertificateSpec, Certificate> = {
  async create({ hosts }) {
    const { createAuthority } = await import("../../../lib/host/pki");
    const authority = await createAuthority({ commonName: "scalebed-metrics-ca" });
    const pair = await authority.issue({ commonName: "scalebed-metrics", hosts });
    return { ...pair, authority: authority.certificate };
  },
};
