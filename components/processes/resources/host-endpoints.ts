import { existsSync } from "node:fs";
import path from "node:path";
import { Daemons } from "../../../lib/host/daemons";
import { removeTree, writePrivateFile } from "../../../lib/host/files";
import { releasePorts, reservePorts } from "../../../lib/host/ports";
import type { Lifecycle } from "../../core/resources/lifecycle";
import type { HostEndpoints } from "../model/host-process";

export interface HostEndpointsSpec {
  /** The cluster's folder. */
  folder: string;
  addon: string;
  ports: readonly string[];
  /** The names by which the API server calls the add-on. */
  hosts: string[];
}

const ownFolder = ({ folder, addon }: HostEndpointsSpec): string =>
  path.join(folder, "addons", addon);

async function remove(spec: HostEndpointsSpec): Promise<void> {
  await releasePorts(ownFolder(spec));
  await removeTree(ownFolder(spec));
}

export const lifecycle: Lifecycle<HostEndpointsSpec, HostEndpoints> = {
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
      ports: await reservePorts(folder, spec.ports),
      certificateFolder: folder,
      caBundle: Buffer.from(authority.certificate).toString("base64"),
    };
  },

  async inspect(spec, { ports }) {
    const intact = existsSync(path.join(ownFolder(spec), "tls.key"));
    if (!intact) return { description: "its certificate is gone" };
    const taken = await new Daemons(spec.folder).takenPorts();
    const lost = Object.values(ports).find((port) => taken.includes(port));
    return lost === undefined ? undefined : { description: `another program has its port ${lost}` };
  },

  delete: remove,
};
