import { Daemons } from "../../../../lib/host/daemons";
import { removeTree } from "../../../../lib/host/files";
import { removeContainers } from "./containers";
import { readHandle, type KindHandle } from "./record";

/** The record goes last, so that a removal that fails can be tried again. */
export async function removeKindCluster(cluster: KindHandle): Promise<void> {
  await new Daemons(cluster.folder).stopAll();
  await removeContainers(cluster);
  await removeTree(cluster.folder);
}

/** Removes the kind cluster that is recorded in the folder, if there is one. */
export async function removeKindLeftovers(folder: string): Promise<void> {
  const cluster = await readHandle(folder);
  if (cluster) await removeKindCluster(cluster);
}
