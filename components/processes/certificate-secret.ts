// The first content of the Secret in which an add-on keeps, and later renews, its own certificates.
import { createAuthority } from "../../lib/host/pki";
import type { KubeClient, ObjectRef } from "../../lib/kube/client";
import { SECRET } from "../../lib/model/kinds";
import type { KubeObject } from "../../lib/model/kube-object";
import { withOrigin } from "../core/host/origin";
import { belongsTo, isOwnedBy, Mark, withMarks, type Owner } from "../core/model/marks";
import type { CertificateSecret } from "./model/services";

export function refOfSecret({ name, namespace }: CertificateSecret): ObjectRef {
  return { ...SECRET, name, namespace };
}

/**
 * Creates the Secret, unless it is there.
 *
 * @param authorityName The add-on keeps only an RSA authority that is valid for this name.
 */
export async function seedCertificates(
  client: KubeClient,
  secret: CertificateSecret,
  authorityName: string,
  owner: Owner,
): Promise<KubeObject> {
  const instance = withOrigin(owner);
  const live = await client.get(refOfSecret(secret));
  if (live && isOwnedBy(live, owner) && !belongsTo(live, instance)) {
    const annotations = { [Mark.origin]: instance.origin };
    return client.patch(refOfSecret(secret), { metadata: { annotations } });
  }
  if (live) return live;
  const authority = await createAuthority(
    { commonName: authorityName, hosts: [authorityName] },
    "rsa",
  );
  const server = await authority.issue({ commonName: secret.name, hosts: secret.hosts });
  const stringData = {
    "ca.crt": authority.certificate,
    "ca.key": authority.key,
    "tls.crt": server.certificate,
    "tls.key": server.key,
  };
  const metadata = { name: secret.name, namespace: secret.namespace };
  return client.create(withMarks({ ...SECRET, metadata, stringData }, instance));
}

export async function removeCertificates(
  client: KubeClient,
  secret: CertificateSecret,
  owner: Owner,
): Promise<void> {
  const live = await client.get(refOfSecret(secret));
  if (live && belongsTo(live, withOrigin(owner)))
    await client.delete(refOfSecret(secret), live.metadata.uid);
}
