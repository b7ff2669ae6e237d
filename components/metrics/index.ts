import * as pulumi from "@pulumi/pulumi";
import { compiledScript } from "../../lib/host/folders";
import { SECRET } from "../../lib/model/kinds";
import type { Manifest } from "../../lib/model/kube-object";
import { shortHash } from "../../lib/model/names";
import { imagesOf } from "../../lib/model/workloads";
import { inside, type Cluster } from "../core/cluster";
import { ManagedResource } from "../core/managed-resource";
import type { ClusterProfile } from "../core/model/cluster-profile";
import type { MetricsOutput } from "../core/model/outputs";
import { fitRestrictedScc } from "../core/model/restricted-scc";
import { ObjectSet } from "../core/object-set";
import { HostProcesses } from "../processes";
import {
  hostOf,
  METRICS_NAMESPACE as namespace,
  PORTS,
  PROMETHEUS,
  PROMETHEUS_SERVICE,
  SERVER,
} from "./model/names";
import { prometheusObjects, prometheusProcesses } from "./model/prometheus";
import { apiService, SERVER_PROCESS, serverObjects } from "./model/server";
import { TLS_SECRET } from "./model/workload";
import { planMetrics, type MetricsArgs, type MetricsPlan, type MetricsPlanOptions } from "./plan";
import type { Certificate, CertificateSpec } from "./resources/metrics-certificate";
import type { MetricsReadinessSpec } from "./resources/metrics-readiness";

export type { MetricsArgs, MetricsPlan, MetricsPlanOptions };

/**
 * metrics-server and Prometheus, as pods, or as processes where pods execute nothing. Whatever depends
 * on this waits until they answer. A `LocalCluster` needs `nodeMetrics: true` for it.
 *
 * ```ts
 * const plan = await Metrics.plan(cluster.profile, { server: true, prometheus: true });
 * const metrics = new Metrics("metrics", { cluster, plan });
 * ```
 */
export class Metrics extends pulumi.ComponentResource {
  readonly output: pulumi.Output<MetricsOutput>;

  /** Looks at what a standing cluster has already. It changes nothing. */
  static plan(
    profile: ClusterProfile,
    args: MetricsArgs = {},
    options: MetricsPlanOptions = {},
  ): Promise<MetricsPlan> {
    return planMetrics(profile, args, options);
  }

  constructor(
    private readonly name: string,
    private readonly args: { cluster: Cluster; plan: MetricsPlan },
    options?: pulumi.ComponentResourceOptions,
  ) {
    super("scalebed:index:Metrics", name, {}, options);
    const { wanted, install, foundUrl } = args.plan;
    const ownUrl = install.server || install.prometheus ? this.install() : undefined;
    this.output = pulumi.output({
      server: wanted.server,
      ...(wanted.prometheus && {
        prometheusService: PROMETHEUS_SERVICE,
        prometheusUrl: ownUrl ?? foundUrl,
      }),
    });
    this.registerOutputs({ metrics: this.output });
  }

  /** Returns where this machine reaches the Prometheus, if it does. */
  private install(): pulumi.Output<string> | undefined {
    const { cluster, plan } = this.args;
    const { server, prometheus } = plan.install;
    const certificate = this.declareCertificate();
    const objects = this.objects();
    const workloads = this.declareWorkloads(objects, certificate);
    const processes = cluster.profile.capabilities.podsExecute
      ? undefined
      : this.declareProcesses(workloads);
    const port = prometheus
      ? processes?.result.apply(({ ports }) => ports[PROMETHEUS]?.[PORTS.http])
      : undefined;
    const url = port && pulumi.unsecret(pulumi.interpolate`http://127.0.0.1:${port}`);
    const entries = this.declareEntries(certificate, url, [
      ...workloads,
      ...(processes ? [processes] : []),
    ]);
    const revision = pulumi.all([shortHash([JSON.stringify(objects)]), processes?.result]);
    new ManagedResource<MetricsReadinessSpec>(
      "metrics-readiness",
      this.name,
      {
        kubeconfig: cluster.kubeconfig,
        folder: processes && cluster.folder,
        server,
        prometheus,
        revision,
      },
      { ...inside(cluster), parent: this, dependsOn: [...entries, ...cluster.ready] },
    );
    return url;
  }

  private declareCertificate(): pulumi.Output<Certificate> {
    const hosts = [SERVER, PROMETHEUS]
      .map(hostOf)
      .flatMap((host) => [host, `${host}.cluster.local`]);
    const options = { parent: this, secretResult: true };
    return new ManagedResource<CertificateSpec, Certificate>(
      "metrics-certificate",
      this.name,
      { hosts },
      options,
    ).result;
  }

  private objects(): Manifest[] {
    const {
      cluster: { profile },
      plan: { install },
    } = this.args;
    const objects = [
      ...(install.namespace
        ? [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }]
        : []),
      ...(install.server ? serverObjects(profile) : []),
      ...(install.prometheus ? prometheusObjects(profile) : []),
    ];
    return profile.openShift ? fitRestrictedScc(objects) : objects;
  }

  private declareWorkloads(
    objects: Manifest[],
    certificate: pulumi.Output<Certificate>,
  ): pulumi.Resource[] {
    const { cluster } = this.args;
    const secret = {
      ...SECRET,
      metadata: { name: TLS_SECRET, namespace },
      type: "kubernetes.io/tls",
      data: {
        "tls.crt": certificate.certificate.apply(btoa),
        "tls.key": certificate.key.apply(btoa),
      },
    };
    const images = cluster.preloadImages?.(this.name, imagesOf(objects), this);
    const options = { parent: this, dependsOn: images };
    return new ObjectSet(this.name, { cluster, objects: [...objects, secret] }, options).resources;
  }

  private declareProcesses(dependsOn: pulumi.Resource[]): HostProcesses {
    const {
      cluster,
      plan: { install },
    } = this.args;
    const processes = [
      ...(install.server ? [SERVER_PROCESS] : []),
      ...(install.prometheus
        ? prometheusProcesses(compiledScript("components/metrics/host/main"))
        : []),
    ];
    return new HostProcesses(this.name, { cluster, processes }, { parent: this, dependsOn });
  }

  /** These come last and go first: an APIService that points at nothing stalls the deletion of namespaces. */
  private declareEntries(
    certificate: pulumi.Output<Certificate>,
    url: pulumi.Output<string> | undefined,
    dependsOn: pulumi.Resource[],
  ): pulumi.Resource[] {
    const {
      cluster,
      plan: { install },
    } = this.args;
    const authority = pulumi.unsecret(certificate.authority);
    const published = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: PROMETHEUS, namespace },
      data: { "ca.crt": authority, ...(url && { url }) },
    };
    const objects = [
      ...(install.server ? [apiService(authority.apply(btoa))] : []),
      ...(install.prometheus ? [published] : []),
    ];
    return new ObjectSet(
      `${this.name}-entries`,
      { cluster, objects, prefix: this.name },
      { parent: this, dependsOn },
    ).resources;
  }
}
