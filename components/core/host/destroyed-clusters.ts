// A record of the clusters that were destroyed on this machine. Silence never proves that a cluster is
// gone. This does, so other stacks that used it can still go down.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import path from "node:path";
import { writePrivateFile } from "../../../lib/host/files";
import { cacheFolder } from "../../../lib/host/folders";

/** Each cluster that we create has a certificate authority of its own, which all its kubeconfigs name. */
function recordOf(kubeconfig: string): string | undefined {
  const authority = /certificate-authority-data"?:\s*"?([\w+/=]+)/.exec(kubeconfig)?.[1];
  const digest = authority && createHash("sha256").update(authority).digest("hex");
  return digest && path.join(cacheFolder(), "destroyed-clusters", digest);
}

export async function recordDestroyed(kubeconfig: string): Promise<void> {
  const file = recordOf(kubeconfig);
  if (file) await writePrivateFile(file, "");
}

export function wasDestroyed(kubeconfig: string): boolean {
  const file = recordOf(kubeconfig);
  return file !== undefined && existsSync(file);
}
