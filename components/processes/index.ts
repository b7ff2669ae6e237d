import type * as pulumi from "@pulumi/pulumi";
import { clusterFolder } from "../../lib/host/folders";
import type { Program } from "../../lib/host/tools";
import type { Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import { currentOwner } from "../core/owner";
import type { HostProcess } from "./model/host-process";
import type { HostCertificate, HostEndpointsSpec } from "./resources/host-endpoints";
import type { HostProcessesSpec, StartedProcesses } from "./resources/host-processes";

export type { HostCertificate };

/** A local cluster that another stack made has its folder there, so an add-on gets one here. */
function folderFor(name: string, cluster: Cluster): pulumi.Input<string> {
  return cluster.folder ?? clusterFolder(currentOwner().stack, name);
}

export interface HostProcessesArgs {
  cluster: Cluster;
  processes: pulumi.Input<HostProcess<Program>[]>;
  /** What else they read only at their start. A change restarts them. */
  restartOn?: pulumi.Input<string>[];
  /** Where their records and logs are. Default: with those of the cluster. */
  folder?: string;
}

/**
 * Programs on this machine in place of Deployments' pods, for a cluster whose pods execute nothing.
 * Make it depend on the Deployments, and on whatever their pods need. Every update restarts those
 * that have died, or whose binary, pod or mounted files have changed.
 */
export class HostProcesses extends ManagedResource<HostProcessesSpec, StartedProcesses> {
  constructor(name: string, args: HostProcessesArgs, options: pulumi.CustomResourceOptions) {
    const { cluster, processes, restartOn = [], folder = folderFor(name, cluster) } = args;
    const spec = { folder, kubeconfig: cluster.kubeconfig, processes, revision: restartOn };
    super("host-processes", name, spec, options);
  }
}

/** A certificate for an add-on's processes, in a folder that they can take for their pod's volume. */
export function hostCertificate(
  name: string,
  { cluster, hosts }: { cluster: Cluster; hosts: string[] },
  parent: pulumi.Resource,
): pulumi.Output<HostCertificate> {
  const spec = { folder: folderFor(name, cluster), addon: name, hosts };
  return new ManagedResource<HostEndpointsSpec, HostCertificate>("host-endpoints", name, spec, {
    parent,
  }).result;
}
