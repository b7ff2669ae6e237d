import * as pulumi from "@pulumi/pulumi";
import { clusterFolder } from "../../lib/host/folders";
import type { Program } from "../../lib/host/tools";
import type { Manifest } from "../../lib/model/kube-object";
import type { Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import type { ObjectSet } from "../core/object-set";
import { currentOwner } from "../core/owner";
import type { HostEndpoints, HostProcess } from "./model/host-process";
import { hostOf, routedToHost, type ServiceRef } from "./model/service-routes";
import type { HostEndpointsSpec } from "./resources/host-endpoints";
import type { HostProcessesSpec } from "./resources/host-processes";

export interface HostAddonArgs<Port extends string> {
  cluster: Cluster;
  /** The ports that the add-on's processes need. */
  ports: readonly Port[];
  /** For a port, the Service by which the API server calls it. */
  services: Partial<Record<Port, ServiceRef>>;
  /** The add-on has its own certificate, and writes its `caBundle` itself. */
  ownCertificate?: boolean;
}

/** Runs an add-on's real programs on this machine, for a cluster whose pods execute nothing. */
export class HostAddon<Port extends string> {
  private readonly folder: pulumi.Output<string>;
  private readonly services: [Port, ServiceRef][];
  private readonly endpoints: pulumi.Output<HostEndpoints<Port>>;

  constructor(
    private readonly name: string,
    private readonly args: HostAddonArgs<Port>,
    private readonly parent: pulumi.Resource,
  ) {
    // A local cluster that another stack made has its folder there, so the processes get one here.
    const folder = args.cluster.folder ?? pulumi.output(clusterFolder(currentOwner().stack, name));
    this.folder = folder;
    this.services = args.ports.flatMap((port): [Port, ServiceRef][] => {
      const service = args.services[port];
      return service ? [[port, service]] : [];
    });
    const hosts = this.services.map(([, service]) => hostOf(service));
    this.endpoints = new ManagedResource<HostEndpointsSpec, HostEndpoints<Port>>(
      "host-endpoints",
      name,
      { folder, addon: name, ports: args.ports, hosts },
      { parent },
    ).result;
  }

  /** The add-on's objects, with the API server's calls sent to its processes. */
  route(objects: readonly Manifest[]): Manifest[] {
    const ports = this.services.map(
      ([port, { name }]) => [name, this.endpoints.apply((all) => all.ports[port])] as const,
    );
    const caBundle = this.args.ownCertificate ? undefined : this.endpoints.caBundle;
    return routedToHost(objects, Object.fromEntries(ports), caBundle);
  }

  /**
   * Starts the processes once `objects`, which hold their accounts and rights, exist.
   *
   * @param restartOn Whatever else they read only at their start.
   */
  start(
    objects: ObjectSet,
    processes: (endpoints: HostEndpoints<Port>) => pulumi.Input<HostProcess<Program>[]>,
    restartOn: pulumi.Input<string>[] = [],
  ): ManagedResource<HostProcessesSpec> {
    const accounts = objects.resources.filter(({ objectKind }) => objectKind === "ServiceAccount");
    return new ManagedResource<HostProcessesSpec>(
      "host-processes",
      this.name,
      {
        folder: this.folder,
        kubeconfig: this.args.cluster.kubeconfig,
        processes: this.endpoints.apply((endpoints) => pulumi.output(processes(endpoints))),
        // A token dies with its account, so an account that was made anew needs a restart.
        revision: pulumi.all([
          this.endpoints.caBundle,
          ...accounts.map(({ metadata }) => metadata.uid),
          ...restartOn,
        ]),
      },
      { parent: this.parent, dependsOn: objects.resources },
    );
  }
}
