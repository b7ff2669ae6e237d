import type * as pulumi from "@pulumi/pulumi";
import { isCrd } from "../../lib/model/kinds";
import type { Manifest } from "../../lib/model/kube-object";
import { imagesOf, isDeployment } from "../../lib/model/workloads";
import { objectsOf } from "../charts/model";
import { ReleaseResources } from "../charts/release";
import { inside, type Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import type { ObjectSet } from "../core/object-set";
import { currentOwner } from "../core/owner";
import { hostCertificate, HostProcesses, type HostCertificate } from "../processes";
import { serviceCallsOf, withCaBundle } from "../processes/model";
import type { KedaInstallation } from "./live/readiness";
import { kedaProcesses } from "./model/host-processes";
import { calledServices, certificateSecret, serviceHosts } from "./model/manifests";
import type { ManifestInstall } from "./plan-manifests";
import type { KedaCertificatesSpec } from "./resources/keda-certificates";

/** What any way of installing KEDA tells the readiness check. */
export interface Installed extends KedaInstallation {
  /** Once these exist, KEDA is on its way. */
  resources: pulumi.Resource[];
  /** Changes whenever KEDA is changed or restarted. */
  revision: pulumi.Input<unknown>;
}

interface Target {
  name: string;
  cluster: Cluster;
  namespace: string;
  parent: pulumi.Resource;
}

/** What the pods need in order to start at their first attempt. */
function podPrerequisites(
  { name, cluster, namespace, parent }: Target,
  objects: Manifest[],
  dependsOn: pulumi.Resource[],
): pulumi.Resource[] {
  const secret = certificateSecret(objects, namespace);
  const certificates =
    secret &&
    new ManagedResource<KedaCertificatesSpec>(
      "keda-certificates",
      name,
      { kubeconfig: cluster.kubeconfig, owner: currentOwner(), secret },
      { ...inside(cluster), parent, dependsOn },
    );
  const images = cluster.preloadImages?.(name, imagesOf(objects), parent);
  return [certificates, images].filter((resource) => resource !== undefined);
}

/** KEDA's release, installed like any other, except for the order of its ordinary objects. */
export class KedaRelease {
  /** KEDA's namespaces and CRDs. */
  readonly foundation: ObjectSet;
  private readonly resources: ReleaseResources;

  constructor(
    private readonly target: Target,
    private readonly install: ManifestInstall,
  ) {
    const { name, cluster, parent } = target;
    const { release, namespaces } = install;
    const site = { cluster, parent, prefix: name, keepCrds: false };
    this.resources = new ReleaseResources(site, release, []);
    const objects = [...namespaces, ...objectsOf(release).filter(isCrd)];
    this.foundation = this.resources.declareObjects(`${name}-foundation`, objects, []);
  }

  /**
   * Declares the rest in three steps. The APIService and the webhook come last and go first: one that
   * points at nothing stalls the deletion of every namespace in the cluster.
   */
  declareRest(after: pulumi.Resource[]): Installed {
    const { target, resources, foundation } = this;
    const { name, cluster, namespace, parent } = target;
    const stages = this.install.release.stages.map((stage) => ({
      ...stage,
      objects: stage.objects.filter((object) => !isCrd(object)),
    }));
    const main = stages.findIndex(({ isMain }) => isMain);
    const objects = stages[main]?.objects ?? [];
    const services = calledServices(objects);
    const certificate = cluster.profile.capabilities.podsExecute
      ? undefined
      : hostCertificate(name, { cluster, hosts: serviceHosts(objects, namespace) }, parent);
    const runs = ({ kind }: Manifest): boolean => kind === "Deployment" || kind === "Service";
    const calls = (object: Manifest): boolean => serviceCallsOf(object).length > 0;

    const start = [...resources.start, ...foundation.resources, ...after];
    const base = resources.declareObjects(
      `${name}-base`,
      objects.filter((object) => !runs(object) && !calls(object)),
      resources.declareStages(stages.slice(0, main), start),
    );
    const namespaces = foundation.resources.filter((r) => r.objectKind === "Namespace");
    const workloads = resources.declareObjects(`${name}-workloads`, objects.filter(runs), [
      ...base.resources,
      ...(certificate ? [] : podPrerequisites(target, objects, [...namespaces, ...after])),
    ]);
    const processes =
      certificate && this.declareProcesses(objects, certificate, workloads.resources);
    const callers = objects
      .filter(calls)
      .map((object) => (certificate ? withCaBundle(object, certificate.caBundle) : object));
    const entries = resources.declareObjects(`${name}-entries`, callers, [
      ...workloads.resources,
      ...(processes ? [processes] : []),
    ]);
    return {
      resources: resources.declareStages(stages.slice(main + 1), entries.resources),
      namespace,
      deployments: objects.filter(isDeployment).map(({ metadata }) => metadata.name),
      hasWebhook: services.webhooks !== undefined,
      revision: [resources.fingerprint, processes?.result],
    };
  }

  private declareProcesses(
    objects: Manifest[],
    certificate: pulumi.Output<HostCertificate>,
    dependsOn: pulumi.Resource[],
  ): HostProcesses {
    const { name, cluster, namespace, parent } = this.target;
    const { programs, running, isOtherVersion } = this.install;
    const processes = certificate.apply(({ certificateFolder }) =>
      kedaProcesses(objects, {
        namespace,
        certificateFolder,
        isOtherVersion,
        programOf: (part) =>
          programs ? { path: programs[part] } : { tool: `keda-${part}`, version: running },
      }),
    );
    return new HostProcesses(
      name,
      { cluster, processes, restartOn: [certificate.caBundle] },
      { parent, dependsOn },
    );
  }
}
