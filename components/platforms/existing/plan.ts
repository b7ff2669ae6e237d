import * as pulumi from "@pulumi/pulumi";
import { projectRoot } from "../../../lib/host/folders";
import { readUserKubeconfig } from "../../../lib/host/user-kubeconfig";
import { KubeClient } from "../../../lib/kube/client";
import { InputError, refuseFaults, ScalebedError } from "../../../lib/model/errors";
import { requireExpectedServer } from "../../../lib/model/expected-server";
import { readIdentity } from "../../core/live/cluster-identity";
import { ANYWHERE, type ClusterProfile, type Pool } from "../../core/model/cluster-profile";
import { baseOfPr, referencedStack } from "../../core/model/dependents";
import { describeOwner, type Owner } from "../../core/model/marks";
import type { StackOutputs } from "../../core/model/outputs";
import { currentOwner } from "../../core/owner";
import { SYSTEM_PLACEMENT } from "../../pools/model";
import { MachineSetPools, type MachineSetPoolsPlan } from "../openshift";
import { isOpenShift } from "../openshift/live";
import { resolveMachinePools } from "../openshift/model";
import { surveyCluster } from "./live/cluster-survey";
import { existingClusterFaults, poolsFromSummaries, type ExistingClusterArgs } from "./model/args";

export interface ExistingClusterPlan {
  profile: ClusterProfile & { standingKubeconfig: string; standingIdentity: string };
  server: string;
  context: string;
  pools: MachineSetPoolsPlan;
  warnings: string[];
}

/** How to reach the cluster, and what the stack that it came from knows of it. */
interface Origin {
  kubeconfig: string;
  base?: { owner: Owner; pools: Pool[]; realGpus: boolean };
}

/** Plain values, since planning branches on them. A secret that cannot be decrypted arrives as `{}`. */
async function fromStack(name: string, stack: string): Promise<Origin> {
  const self = currentOwner();
  const owner = referencedStack(stack, self.project);
  if (describeOwner(owner) === describeOwner(self)) {
    throw new InputError(
      `cluster.stack is ${stack}, which is this stack. Name the one that has the cluster.`,
    );
  }
  const reference = new pulumi.StackReference(`${name}-base`, { name: stack });
  const read = async (output: keyof StackOutputs): Promise<unknown> => {
    const details = await reference.getOutputDetails(output);
    return details.secretValue ?? details.value;
  };
  const [kubeconfig, pools, capabilities] = (await Promise.all(
    (["kubeconfig", "pools", "capabilities"] as const).map(read),
  )) as [unknown, StackOutputs["pools"]?, StackOutputs["capabilities"]?];
  if (typeof kubeconfig !== "string" || kubeconfig === "") {
    throw new ScalebedError(
      `The stack ${stack} gives no kubeconfig that can be read. Bring it up first. If it is up, ` +
        "its secrets could not be decrypted: use the same passphrase or secrets provider.",
    );
  }
  const realGpus = capabilities?.realGpus ?? false;
  return { kubeconfig, base: { owner, pools: poolsFromSummaries(pools ?? {}), realGpus } };
}

export async function planExistingCluster(
  name: string,
  args: ExistingClusterArgs,
  pr?: number,
): Promise<ExistingClusterPlan> {
  refuseFaults(existingClusterFaults(args));
  if (pr !== undefined && args.allowPr === false) {
    throw new InputError(
      "cluster.allowPr is false, so this cluster takes no pull requests. Use another stack.",
    );
  }
  const { kubeconfig, base }: Origin =
    args.stack === undefined
      ? { kubeconfig: await readUserKubeconfig(args, projectRoot()) }
      : await fromStack(name, args.stack);
  const client = new KubeClient(kubeconfig);
  const { server } = client.connection;
  requireExpectedServer(server, args.expectServer);

  // Alone and first: it is the request that finds a cluster unreachable, or runs a sign-in plugin.
  const standingIdentity = await readIdentity(client);
  const [survey, openShift, pools] = await Promise.all([
    surveyCluster(client),
    isOpenShift(client),
    MachineSetPools.plan({ standingKubeconfig: kubeconfig }, { ...args, pr }),
  ]);
  const ownPools = resolveMachinePools(args.pools);
  const { hpaScaleToZero, podsExecute, realGpus } = survey.capabilities;
  const prBase = pr === undefined ? undefined : baseOfPr(currentOwner(), pr);
  return {
    profile: {
      platform: "existing",
      kubernetesVersion: survey.kubernetesVersion,
      capabilities: {
        // OpenShift does not support the gate, whatever its API server lets through.
        hpaScaleToZero: hpaScaleToZero && !openShift,
        podsExecute,
        realGpus: realGpus || base?.realGpus === true || ownPools.some(({ gpu }) => gpu),
      },
      pools: [...(base?.pools ?? []), ...ownPools],
      addonPlacement: survey.hasSystemPool ? SYSTEM_PLACEMENT : ANYWHERE,
      openShift,
      standingKubeconfig: kubeconfig,
      standingIdentity,
      standsOn: [base?.owner, prBase].filter((owner) => owner !== undefined),
    },
    server,
    context: client.connection.context,
    pools,
    warnings: survey.warnings,
  };
}
