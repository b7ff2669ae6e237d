import { existsSync } from "node:fs";
import path from "node:path";
import { removeTree, writePrivateFile } from "../../../lib/host/files";
import { releasePorts } from "../../../lib/host/ports";
import type { Lifecycle } from "../../core/resources/lifecycle";

export interface HostEndpointsSpec {
  /** The cluster's folder. */
  folder: string;
  addon: string;
  /** The names by which the add-on is called. */
  hosts: string[];
}

/** A serving certificate for an add-on's processes. */
export interface HostCertificate {
  /** Holds `ca.crt`, `tls.crt` and `tls.key`. */
  certificateFolder: string;
  /** The authority in base64, as webhooks and APIServices take it. */
  caBundle: string;
}

const ownFolder = ({ folder, addon }: HostEndpointsSpec): string =>
  path.join(folder, "addons", addon);

async function remove(spec: HostEndpointsSpec): Promise<void> {
  // In format 1, this folder held the add-on's ports.
  await releasePorts(ownFolder(spec));
  await removeTree(ownFolder(spec));
}

export const lifecycle: Lifecycle<HostEndpointsSpec, HostCertificate> = {
  async create(spec) {
    await remove(spec);
    const folder = ownFolder(spec);
    const { createAuthority } = await import("../../../lib/host/pki");
    const authority = await createAuthority({ commonName: `${spec.addon}-ca` });
    const { certificate, key } = await authority.issue({
      commonName: spec.addon,
      hosts: [...spec.hosts, "localhost", "127.0.0.1"],
    });
    await writePrivateFile(path.join(folder, "ca.crt"), authority.certificate);
    await writePrivateFile(path.join(folder, "tls.crt"), certificate);
    await writePrivateFile(path.join(folder, "tls.key"), key);
    return {
      certificateFolder: folder,
      caBundle: Buffer.from(authority.certificate).toString("base64"),
    };
  },

  inspect(spec) {
    const intact = existsSync(path.join(ownFolder(spec), "tls.key"));
    return Promise.resolve(intact ? undefined : { description: "its certificate is gone" });
  },

  delete: remove,
};
