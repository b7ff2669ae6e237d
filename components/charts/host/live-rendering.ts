import { mkdtemp } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { removeTree, writePrivateFile } from "../../../lib/host/files";
import type { Manifest } from "../../../lib/model/kube-object";
import { withoutRepeatedEntries } from "../model/list-entries";
import type { LookupChart } from "../model/plan";
import { chartTemplater, renderedObjects } from "./render";

/** A chart's objects as Helm renders them on this cluster now, with `lookup` finding what is there. */
export async function renderOnCluster(
  { kubernetesVersion, apiVersions, ...release }: LookupChart,
  kubeconfig: string,
  isUpgrade: boolean,
): Promise<Manifest[]> {
  const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-lookup-"));
  try {
    const kubeconfigFile = path.join(folder, "kubeconfig");
    await writePrivateFile(kubeconfigFile, kubeconfig);
    const template = await chartTemplater(release);
    const output = await template(
      { kubernetesVersion, apiVersions },
      { kubeconfigFile, isUpgrade },
    );
    return renderedObjects(output, release).map((each) => withoutRepeatedEntries(each).object);
  } finally {
    await removeTree(folder);
  }
}
