import path from "node:path";
import { Daemons } from "../../../lib/host/daemons";
import { listIfPresent, readIfPresent } from "../../../lib/host/files";
import { clusterFolder, stackFolder } from "../../../lib/host/folders";

export const ADMIN_KUBECONFIG = "kubeconfig";

/** The processes that hold a cluster's objects. When one has died, so has the cluster. */
export const STORE = ["etcd", "kube-apiserver"] as const;

/**
 * Whether the kubeconfig is that of a cluster of the stack whose etcd or API server process has
 * exited. Silence cannot show that: a paused server is as silent as one that has lost its etcd.
 */
export async function hasDeadStore(stack: string, kubeconfig: string): Promise<boolean> {
  for (const name of await listIfPresent(path.join(stackFolder(stack), "clusters"))) {
    const folder = clusterFolder(stack, name);
    if ((await readIfPresent(path.join(folder, ADMIN_KUBECONFIG))) !== kubeconfig) continue;
    const daemons = new Daemons(folder);
    const started = await daemons.names();
    return (await daemons.dead(STORE.filter((each) => started.includes(each)))).length > 0;
  }
  return false;
}
