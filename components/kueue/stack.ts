import * as pulumi from "@pulumi/pulumi";
import { MultiKueue, type MultiKueuePlan } from "./multikueue";
import type { Cluster } from "../core/cluster";
import type { Inputs } from "../core/managed-resource";
import { isStanding, type ClusterProfile } from "../core/model/cluster-profile";
import { errorUnder, faultsUnder, InputError, messageOf, ScalebedError } from "../../lib/model/errors";
import { groupKind, kindsDefinedBy, type ServedKind } from "../../lib/model/kinds";
import { QUEUE } from "./model/queues";
import { KUEUE_NAMESPACE } from "./model/settings";
import type { KedaOutput, KueueOutput, StackOutputs } from "../core/model/outputs";
import { summarisePools } from "../pools/model/pools";
import { mapValues } from "../../lib/model/records";
import { workerClusterName } from "../../program/clusters";
import { secretSections } from "../../program/config";
import { platformOf } from "../../program/platforms";
import type { ClusterPlan, StackContext } from "../core/platform";
import { PREFIX } from "../../program/reading/config-keys";
import type { StackSpec } from "../../program/schema";
import type { KueueSection } from "./schema";
import { allTenantNamespaces } from "../tenants/stack";

interface Site {
  cluster: Cluster;
  expiresAt?: pulumi.Input<string | undefined>;
  /** What the stack's releases add to the cluster. A framework's CRD that they bring is left to them. */
  releaseKinds: readonly ServedKind[];
}

export interface DeclaredKueue {
  ready: pulumi.Resource[];
  /** Gives the tenants' namespaces their queues. It returns what to depend on until those work. */
  queueIn(tenants: pulumi.Resource[]): pulumi.Resource[];
  /** With `wiring: none` and workers, `kubeconfig` has every cluster in it. */
  outputs: Partial<Inputs<Pick<StackOutputs, "kubeconfig" | "kueue" | "workers">>>;
}

export interface StackKueue {
  /** What Kueue adds to the stack's own cluster, for its charts. */
  kinds: ServedKind[];
  namespaces: string[];
  declare(site: Site): DeclaredKueue;
}

const NO_KUEUE: StackKueue = {
  kinds: [],
  namespaces: [],
  declare: () => ({ ready: [], queueIn: () => [], outputs: {} }),
};

/** A platform speaks of the stack's own cluster. These say that it is a worker's. */
function aboutWorker(name: string, error: unknown): unknown {
  if (!(error instanceof ScalebedError)) return error;
  if (!(error instanceof InputError))
    return new ScalebedError(`Worker ${name}: ${messageOf(error)}`);
  const faults = error.faults.map((fault) => ({
    ...fault,
    path: fault.path.slice(fault.path[0] === `${PREFIX}cluster` ? 1 : 0),
  }));
  return new InputError(faultsUnder([`${PREFIX}kueue`, "workers", name, "cluster"], faults));
}

async function planWorkerClusters(
  { workers }: KueueSection,
  context: StackContext,
): Promise<Record<string, ClusterPlan>> {
  const planned = Object.entries(workers).map(async ([name, { cluster }]) => {
    try {
      return [
        name,
        await platformOf(cluster).plan(workerClusterName(name), cluster, context),
      ] as const;
    } catch (error) {
      throw aboutWorker(name, error);
    }
  });
  return Object.fromEntries(await Promise.all(planned));
}

function withoutKinds(plan: MultiKueuePlan, kinds: readonly ServedKind[]): MultiKueuePlan {
  const brought = new Set(kinds.map(groupKind));
  const frameworkCrds = plan.kueue.frameworkCrds.filter(
    (crd) => !kindsDefinedBy([crd]).some((kind) => brought.has(groupKind(kind))),
  );
  return { ...plan, kueue: { ...plan.kueue, frameworkCrds } };
}

function outputsOf(
  { version, wiring }: KueueSection,
  namespaces: string[],
  workers: Record<string, Cluster>,
  { suite }: MultiKueue,
): DeclaredKueue["outputs"] {
  const hasWorkers = Object.keys(workers).length > 0;
  const forSuite = hasWorkers && wiring === "none";
  const kueue = {
    version,
    namespace: KUEUE_NAMESPACE,
    ...(wiring === "full" && { queue: { name: QUEUE, namespaces } }),
    workers: mapValues(workers, ({ profile, context }) => ({
      platform: profile.platform,
      context,
      pools: summarisePools(profile.pools),
    })),
    ...(forSuite && { suiteClusters: suite.clusters }),
  };
  return {
    kueue: pulumi.output(kueue) satisfies pulumi.Output<KueueOutput>,
    ...(hasWorkers && {
      workers: pulumi.secret(mapValues(workers, ({ kubeconfig }) => kubeconfig)),
    }),
    ...(forSuite && { kubeconfig: suite.kubeconfig }),
  };
}

/** Plans `scalebed:kueue`, with its workers' clusters. */
export async function planStackKueue(
  spec: StackSpec,
  profile: ClusterProfile,
  { keda, ...context }: StackContext & { keda?: KedaOutput },
): Promise<StackKueue> {
  const { kueue: section } = spec;
  if (!section) return NO_KUEUE;
  if (spec.pr !== undefined && isStanding(profile)) {
    void pulumi.log.warn(
      "Kueue and its queues are the base stack's. A pull request on a shared cluster gets only tenants.",
    );
    return NO_KUEUE;
  }
  const clusters = await planWorkerClusters(section, context);
  const laterNamespaces = allTenantNamespaces(spec);
  const plan = await MultiKueue.plan(profile, {
    ...section,
    laterNamespaces,
    exemptNamespaces: keda ? [keda.namespace] : [],
    workers: mapValues(clusters, ({ profile }, name) => ({ ...section.workers[name], profile })),
    secretConfig: secretSections().includes("kueue"),
  }).catch((error: unknown) => {
    throw errorUnder([`${PREFIX}kueue`], error);
  });
  const { release, frameworkCrds } = plan.kueue;
  return {
    kinds: kindsDefinedBy([...(release?.objects ?? []), ...frameworkCrds]),
    namespaces: [KUEUE_NAMESPACE, ...(plan.queues ? section.namespaces : [])],
    declare({ cluster: manager, expiresAt, releaseKinds }) {
      const workers = mapValues(clusters, (cluster) => cluster.declare(expiresAt));
      const kueue = new MultiKueue("kueue", {
        manager,
        workers,
        plan: withoutKinds(plan, releaseKinds),
      });
      const namespaces = [...new Set([...section.namespaces, ...laterNamespaces])];
      return {
        ready: kueue.ready,
        queueIn: (tenants) => kueue.queueIn(tenants),
        outputs: outputsOf(section, namespaces, workers, kueue),
      };
    },
  };
}
