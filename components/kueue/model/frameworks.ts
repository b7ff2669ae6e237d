// The one list from which Kueue's configuration, its webhooks, the CRDs and a worker's rights all follow.
import { groupOf } from "../../../lib/model/kube-object";
import { POD } from "../../../lib/model/pod";
import type { PolicyRule } from "../../../lib/model/rbac/api";
import { DEPLOYMENT } from "../../../lib/model/workloads";

/** The Go modules that ship the frameworks' CRDs, at the versions that Kueue is built against. */
export type CrdModule =
  "jobset" | "lws" | "appwrapper" | "kuberay" | "mpi-operator" | "training-operator" | "trainer";

export interface FrameworkApi {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Left out for a kind that Kubernetes has. */
  crds?: CrdModule;
  /** Further kinds of the same group that Kueue reads. */
  alsoReads?: string[];
  /** Kueue queues its pods, not the object itself. */
  throughPods?: boolean;
}

const training = (kind: string): FrameworkApi => ({
  apiVersion: "kubeflow.org/v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  crds: "training-operator",
});

const ray = (kind: string): FrameworkApi => ({
  apiVersion: "ray.io/v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  crds: "kuberay",
  alsoReads: ["rayclusters"],
});

const FRAMEWORKS = {
  "batch/job": { apiVersion: "batch/v1", kind: "Job", plural: "jobs" },
  pod: { ...POD, plural: "pods" },
  deployment: {
    ...DEPLOYMENT,
    plural: "deployments",
    throughPods: true,
  },
  statefulset: {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    plural: "statefulsets",
    throughPods: true,
  },
  "jobset.x-k8s.io/jobset": {
    apiVersion: "jobset.x-k8s.io/v1alpha2",
    kind: "JobSet",
    plural: "jobsets",
    crds: "jobset",
  },
  "leaderworkerset.x-k8s.io/leaderworkerset": {
    apiVersion: "leaderworkerset.x-k8s.io/v1",
    kind: "LeaderWorkerSet",
    plural: "leaderworkersets",
    crds: "lws",
    throughPods: true,
  },
  "workload.codeflare.dev/appwrapper": {
    apiVersion: "workload.codeflare.dev/v1beta2",
    kind: "AppWrapper",
    plural: "appwrappers",
    crds: "appwrapper",
  },
  "ray.io/rayjob": ray("RayJob"),
  "ray.io/raycluster": ray("RayCluster"),
  "ray.io/rayservice": ray("RayService"),
  "kubeflow.org/mpijob": {
    apiVersion: "kubeflow.org/v2beta1",
    kind: "MPIJob",
    plural: "mpijobs",
    crds: "mpi-operator",
  },
  "kubeflow.org/jaxjob": training("JAXJob"),
  "kubeflow.org/paddlejob": training("PaddleJob"),
  "kubeflow.org/pytorchjob": training("PyTorchJob"),
  "kubeflow.org/tfjob": training("TFJob"),
  "kubeflow.org/xgboostjob": training("XGBoostJob"),
  "trainer.kubeflow.org/trainjob": {
    apiVersion: "trainer.kubeflow.org/v1alpha1",
    kind: "TrainJob",
    plural: "trainjobs",
    crds: "trainer",
    alsoReads: ["trainingruntimes", "clustertrainingruntimes"],
  },
} satisfies Record<string, FrameworkApi>;

/** A framework, as Kueue's configuration names it. */
export type Framework = keyof typeof FRAMEWORKS;

export const FRAMEWORK_NAMES = Object.keys(FRAMEWORKS) as Framework[];

export const DEFAULT_FRAMEWORKS: Framework[] = ["batch/job", "pod", "deployment", "statefulset"];

const groupOfApi = ({ apiVersion }: FrameworkApi): string => groupOf(apiVersion);

export function apisOf(frameworks: readonly Framework[]): FrameworkApi[] {
  return frameworks.map((name) => FRAMEWORKS[name]);
}

/**
 * The frameworks with those that they need, each once and in one order. Kueue turns `pod` on by
 * itself for a Deployment, but MultiKueue dispatches only what is named.
 */
export function withImplied(frameworks: readonly Framework[]): Framework[] {
  const needsPods = apisOf(frameworks).some(({ throughPods }) => throughPods);
  return FRAMEWORK_NAMES.filter(
    (name) => frameworks.includes(name) || (name === "pod" && needsPods),
  );
}

/** The kinds that a manager copies to a worker. Of a Deployment, only the pods travel. */
export function dispatchedApis(frameworks: readonly Framework[]): FrameworkApi[] {
  return apisOf(frameworks.filter((name) => name !== "deployment"));
}

/** Whether a webhook's rule is about one of the frameworks. */
export function coversResource(
  frameworks: readonly Framework[],
  group: string,
  plural: string,
): boolean {
  return apisOf(frameworks).some((api) => groupOfApi(api) === group && api.plural === plural);
}

/** The CRDs that the frameworks need, each with the file that holds it. */
export function crdFilesOf(
  frameworks: readonly Framework[],
): { module: CrdModule; file: string }[] {
  const files = apisOf(frameworks).flatMap((api) => {
    const { crds: module, plural, alsoReads = [] } = api;
    if (!module) return [];
    return [plural, ...alsoReads].map((each) => ({
      module,
      file: `${groupOfApi(api)}_${each}.yaml`,
    }));
  });
  return [...new Map(files.map((each) => [each.file, each])).values()];
}

const MANAGE = ["create", "update", "patch", "delete", "get", "list", "watch"];

/** All that a manager may do on a worker. */
export function workerRules(frameworks: readonly Framework[]): PolicyRule[] {
  const kueue = ["kueue.x-k8s.io"];
  return [
    { apiGroups: kueue, resources: ["workloads"], verbs: MANAGE },
    { apiGroups: kueue, resources: ["workloads/status"], verbs: ["get", "patch", "update"] },
    {
      apiGroups: kueue,
      resources: ["clusterqueues", "localqueues"],
      verbs: ["get", "list", "watch"],
    },
    ...dispatchedApis(frameworks).flatMap((api) => [
      { apiGroups: [groupOfApi(api)], resources: [api.plural], verbs: MANAGE },
      { apiGroups: [groupOfApi(api)], resources: [`${api.plural}/status`], verbs: ["get"] },
    ]),
  ];
}
