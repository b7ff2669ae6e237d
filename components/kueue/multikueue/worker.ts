import * as pulumi from "@pulumi/pulumi";
import { proxyFor } from "../../../lib/kube/access/proxy";
import { Charts } from "../../charts";
import type { Cluster } from "../../core/cluster";
import { isStanding } from "../../core/model/cluster-profile";
import { ObjectSet, type ClusterObject } from "../../core/object-set";
import { Kueue } from "..";
import { linkKubeconfig, linkObjects, type LinkParts } from "../model/link";
import { KueueQueues, whenActive } from "../queues";
import type { WorkerPlan } from "./plan";

export interface MultiKueueWorkerArgs {
  /** Its name among the manager's workers. */
  worker: string;
  cluster: Cluster;
  plan: WorkerPlan;
  manager: { cluster: Cluster; kueue: Kueue };
}

type Wiring = NonNullable<WorkerPlan["wiring"]>;

/** All that one worker adds, on its own cluster and on the manager. No other worker depends on it. */
export class MultiKueueWorker extends pulumi.ComponentResource {
  /** Depend on these to wait until the worker takes work. */
  readonly ready: pulumi.Resource[];

  constructor(
    private readonly name: string,
    private readonly args: MultiKueueWorkerArgs,
    options?: pulumi.ComponentResourceOptions,
  ) {
    super("scalebed:index:MultiKueueWorker", name, {}, options);
    const { cluster, plan } = args;
    const kueue = new Kueue(name, { cluster, plan: plan.kueue }, { parent: this });
    const ready = plan.wiring
      ? this.wire(kueue, plan.wiring)
      : [...kueue.ready, ...this.declareReleases(kueue.ready)];
    this.ready = [...cluster.ready, ...ready];
    this.registerOutputs();
  }

  private declareReleases(dependsOn: pulumi.Resource[]): pulumi.Resource[] {
    const { cluster, plan } = this.args;
    if (!plan.releases) return [];
    const args = { cluster, plan: plan.releases };
    return new Charts(`${this.name}:charts`, args, { parent: this, dependsOn }).ready;
  }

  private wire(kueue: Kueue, wiring: Wiring): pulumi.Resource[] {
    const { worker, cluster, manager } = this.args;
    const queues = new KueueQueues(
      this.name,
      { cluster, plan: wiring.queues, dispatched: wiring.dispatched },
      { parent: this, dependsOn: kueue.ready },
    );
    const releases = this.declareReleases(queues.ready);
    // On a cluster that stays, the account goes before the drain, so that nothing more can arrive.
    const account = this.declareAccount(
      wiring,
      isStanding(cluster.profile) ? queues.ready : kueue.namespace,
    );
    const kubeconfig = this.kubeconfigOf(account.token, wiring);
    const objects = linkObjects(worker, kubeconfig);
    // A manager that comes too early for the worker's CRDs or rights backs off for 5 s and more.
    const link = new ObjectSet(
      `${this.name}-link`,
      { cluster: manager.cluster, objects },
      {
        parent: this,
        dependsOn: [...manager.kueue.ready, ...kueue.ready, ...releases, ...account.resources],
      },
    );
    const connected = whenActive(
      `${this.name}-link`,
      {
        cluster: manager.cluster,
        goal: `the manager to reach the worker ${worker}`,
        objects,
        revision: pulumi
          .all(link.resources.map(({ metadata }) => metadata.uid))
          .apply((uids) => uids.join()),
      },
      { parent: this, dependsOn: link.resources },
    );
    return [...queues.ready, connected];
  }

  /** The account must come first: Kubernetes deletes a token that has none. */
  private declareAccount(
    { account, token }: Wiring,
    dependsOn: pulumi.Resource[],
  ): { resources: ClusterObject[]; token: pulumi.Output<LinkParts["token"] | undefined> } {
    const common = { cluster: this.args.cluster, prefix: this.name };
    const { resources } = new ObjectSet(
      `${this.name}-account`,
      { ...common, objects: account },
      { parent: this, dependsOn },
    );
    // Naming `data` makes it an output, which the provider waits for.
    const [secret] = new ObjectSet(
      `${this.name}-token`,
      { ...common, objects: [{ ...token, data: undefined }] },
      { parent: this, dependsOn: resources },
    ).resources as [ClusterObject & { data: pulumi.Output<LinkParts["token"] | undefined> }];
    return { resources, token: secret.data };
  }

  private kubeconfigOf(
    token: pulumi.Output<LinkParts["token"] | undefined>,
    { server }: Wiring,
  ): pulumi.Output<string> {
    const { cluster, manager } = this.args;
    const fromThisMachine = !manager.cluster.profile.capabilities.podsExecute;
    const parts = pulumi.secret({
      admin: cluster.kubeconfig,
      token: token.apply((data) => data ?? {}),
      server: server ?? (fromThisMachine ? undefined : cluster.internalServer),
      fromThisMachine,
    });
    return parts.apply((known) => linkKubeconfig(known, proxyFor));
  }
}
