import { deadApiServices, describeOutage } from "../../../../lib/kube/api-services";
import type { KubeClient } from "../../../../lib/kube/client";
import { hasStatus } from "../../../../lib/kube/errors";
import { NODE, type Node } from "../../../../lib/model/node";
import { HPA } from "../../../../lib/model/scalers";
import { DEPLOYMENT } from "../../../../lib/model/workloads";
import type { Capabilities } from "../../../core/model/cluster-profile";
import { gpuNodeOf, POOL_LABEL, SYSTEM_POOL } from "../../../pools/model";

/** What a cluster that we did not create says about itself. */
export interface ClusterSurvey {
  kubernetesVersion: string;
  capabilities: Capabilities;
  /** Scalebed created it, and has a pool there for add-ons. */
  hasSystemPool: boolean;
  warnings: string[];
}

const PROBE = {
  ...HPA,
  metadata: { name: "scalebed-probe", namespace: "default" },
  spec: {
    scaleTargetRef: { ...DEPLOYMENT, name: "scalebed-probe" },
    minReplicas: 0,
    maxReplicas: 1,
    metrics: [
      {
        type: "External",
        external: { metric: { name: "probe" }, target: { type: "Value", value: "1" } },
      },
    ],
  },
};

/** Feature gates cannot be read, but a dry run shows this one. */
async function acceptsHpaAtZero(client: KubeClient): Promise<boolean> {
  try {
    await client.create(PROBE, { dryRun: true });
    return true;
  } catch (error) {
    if (hasStatus(error, 422) && error.message.includes("minReplicas")) return false;
    throw error;
  }
}

type NodeFacts = Omit<Capabilities, "hpaScaleToZero"> & { hasSystemPool: boolean };

async function readNodeFacts(client: KubeClient): Promise<NodeFacts> {
  const seen = { real: false, simulated: false, realGpus: false, hasSystemPool: false };
  for await (const { items } of client.pages<Node & { spec?: { providerID?: string } }>(NODE)) {
    for (const node of items) {
      const simulated = node.metadata.annotations?.["kwok.x-k8s.io/node"] !== undefined;
      const emulatedGpus = simulated || node.spec?.providerID?.startsWith("kind://") === true;
      seen[simulated ? "simulated" : "real"] = true;
      seen.realGpus ||= !emulatedGpus && gpuNodeOf(node).gpus.length > 0;
      seen.hasSystemPool ||= node.metadata.labels?.[POOL_LABEL] === SYSTEM_POOL;
    }
  }
  const { real, simulated, realGpus, hasSystemPool } = seen;
  return { podsExecute: real || !simulated, realGpus, hasSystemPool };
}

/** Changes nothing. A question that the cluster refuses gives a warning, and a cautious answer. */
export async function surveyCluster(client: KubeClient): Promise<ClusterSurvey> {
  const warnings: string[] = [];
  const unlessRefused = <T>(answer: Promise<T>, cautious: T, consequence: string): Promise<T> =>
    answer.catch((error: unknown) => {
      // 400 and 422 are how admission webhooks and policies say no.
      if (!hasStatus(error, 400, 403, 422)) throw error;
      warnings.push(`${consequence}, since the cluster would not say: ${error.message}`);
      return cautious;
    });
  const [version, hpaScaleToZero, { hasSystemPool, ...ofNodes }, dead] = await Promise.all([
    client.connection.json<{ major: string; minor: string }>("GET", "/version"),
    unlessRefused(acceptsHpaAtZero(client), false, "hpaScaleToZero is taken to be false"),
    unlessRefused(
      readNodeFacts(client),
      { podsExecute: true, realGpus: false, hasSystemPool: false },
      "realGpus is taken to be false",
    ),
    unlessRefused(deadApiServices(client), [], "An unavailable APIService would go unnoticed"),
  ]);
  return {
    // Some vendors answer with a minor such as `34+`.
    kubernetesVersion: `${parseInt(version.major)}.${parseInt(version.minor)}`,
    capabilities: { hpaScaleToZero, ...ofNodes },
    hasSystemPool,
    warnings: [...warnings, ...dead.map(describeOutage)],
  };
}
