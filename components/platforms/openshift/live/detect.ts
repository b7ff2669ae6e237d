import type { KubeClient } from "../../../../lib/kube/client";
import type { KubeObject } from "../../../../lib/model/kube-object";

const CONFIG = "config.openshift.io/v1";

interface ClusterVersion extends KubeObject {
  status?: { desired?: { version?: string } };
}

interface Infrastructure extends KubeObject {
  status?: { platformStatus?: { type?: string }; controlPlaneTopology?: string };
}

export interface OpenShiftFacts {
  /** The release, such as `4.19.20`. */
  version?: string;
  /** What it runs on, in OpenShift's words: `Azure`, `AWS`, `None` and so on. */
  cloud: string;
  /** Its control plane runs elsewhere, and its machines are managed from there. */
  hosted: boolean;
}

/** Asks only API discovery, which every signed-in user may read. */
export async function isOpenShift(client: KubeClient): Promise<boolean> {
  const served = await Promise.all([
    client.resourceFor({ apiVersion: CONFIG, kind: "ClusterVersion" }),
    client.resourceFor({ apiVersion: "route.openshift.io/v1", kind: "Route" }),
  ]);
  return served.some(Boolean);
}

/** Undefined when the cluster is not OpenShift. Needs the right to read its configuration. */
export async function readOpenShiftFacts(client: KubeClient): Promise<OpenShiftFacts | undefined> {
  if (!(await isOpenShift(client))) return undefined;
  const [release, infrastructure] = await Promise.all([
    client.get<ClusterVersion>({ apiVersion: CONFIG, kind: "ClusterVersion", name: "version" }),
    client.get<Infrastructure>({ apiVersion: CONFIG, kind: "Infrastructure", name: "cluster" }),
  ]);
  return {
    version: release?.status?.desired?.version,
    cloud: infrastructure?.status?.platformStatus?.type ?? "None",
    hosted: infrastructure?.status?.controlPlaneTopology === "External",
  };
}
