import path from "node:path";
import { writePrivateFile } from "../../../../lib/host/files";
import { createAuthority, type KeyPair } from "../../../../lib/host/pki";
import { renderKubeconfig } from "../../../../lib/model/kubeconfig/write";
import { ADMIN_KUBECONFIG } from "../../../core/host/dead-cluster";

/** Makes a cluster's own PKI in `<folder>/pki`, and returns the administrator's kubeconfig. */
export async function writeCredentials(
  folder: string,
  name: string,
  port: number,
): Promise<string> {
  const save = async (file: string, { certificate, key }: KeyPair): Promise<void> => {
    await writePrivateFile(path.join(folder, "pki", `${file}.crt`), certificate);
    await writePrivateFile(path.join(folder, "pki", `${file}.key`), key);
  };
  const authority = await createAuthority({ commonName: "scalebed" });
  // Whoever this second authority vouches for may name any user, so it signs nothing else.
  const proxyAuthority = await createAuthority({ commonName: "front-proxy-ca" });
  await Promise.all([
    save("ca", authority),
    save("front-proxy-ca", proxyAuthority),
    save("front-proxy", await proxyAuthority.issue({ commonName: "front-proxy" })),
    save(
      "server",
      await authority.issue({ commonName: "server", hosts: ["127.0.0.1", "localhost"] }),
    ),
    save("accounts", await createAuthority({ commonName: "service-accounts" })),
  ]);
  const kubeconfig = renderKubeconfig({
    name,
    server: `https://127.0.0.1:${port}`,
    certificateAuthority: authority.certificate,
    isNear: true,
    credentials: await authority.issue({ commonName: "admin", organisation: "system:masters" }),
  });
  await writePrivateFile(path.join(folder, ADMIN_KUBECONFIG), kubeconfig);
  return kubeconfig;
}
