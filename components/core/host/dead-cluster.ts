import path from "node:path";
import { Daemons } from "../../../lib/host/daemons";
import { listIfPresent, readIfPresent } from "../../../lib/host/files";
import { clusterFolder, stackFolder } from "../../../lib/host/folders";
import { STORE } from "../../platforms/local/host/control-plane";
import { ADMIN_KUBECONFIG } from "../../platforms/local/host/processes";

/**
 * Whether the kubeconfig is that of a `local` cluster of the stack whose etcd or API server has
 * exited. Silence cannot show that: a paused server is as silent as one that has lost its etcd.
 */
export async function isDeadLocalCluster(stack: string, kubeconfig: string): Promise<boolean> {
  for (const name of await listIfPresent(path.join(stackFolder(stack), "clusters"))) {
    const folder = clusterFolder(stack, name);
    if ((await readIfPresent(path.join(folder, ADMIN_KUBECONFIG))) !== kubeconfig) continue;
    const daemons = new Daemons(folder);
    const started = await daemons.names();
    return (await daemons.dead(STORE.filter((each) => started.includes(each)))).length > 0;
  }
  return false;
}
