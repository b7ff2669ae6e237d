// A destroy reaches a cluster with the kubeconfig in state, whose token may have expired since.
import { readIdentity } from "../../components/core/live/cluster-identity";
import type { ClusterIdentitySpec } from "../../components/core/resources/cluster-identity";
import { KubeClient } from "../../lib/kube/client";
import { ScalebedError } from "../../lib/model/errors";
import { namedClustersOf } from "../../program/needs";
import { exportState, importState } from "./backend";
import { deployedSpec } from "./definition";
import type { Stack } from "./stack";
import { findStandingCluster } from "./standing-cluster";
import { resourcesOf, revealed, type Deployment } from "./state";

/** From each kubeconfig in state to the one that takes its place. */
export type Renewals = ReadonlyMap<string, string>;

/** Undefined in place of a refusal: the destroy's own failure is the one to report. */
async function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof ScalebedError) return undefined;
    throw error;
  });
}

async function leadsTo(kubeconfig: string, identity: string): Promise<boolean> {
  return (await unlessRefused(readIdentity(new KubeClient(kubeconfig)))) === identity;
}

async function findRenewals(stack: Stack, state: Deployment): Promise<Renewals> {
  const renewals = new Map<string, string>();
  for (const { urn, type, outputs } of resourcesOf(state)) {
    if (!type.endsWith(":ClusterIdentity")) continue;
    const { kubeconfig, identity } = revealed(outputs?.spec) as ClusterIdentitySpec;
    const spec = await unlessRefused(deployedSpec(stack));
    const section = spec && namedClustersOf(spec)[urn.slice(urn.lastIndexOf("::") + 2)];
    const fresh = section && (await unlessRefused(findStandingCluster(stack, section)))?.kubeconfig;
    if (fresh && fresh !== kubeconfig && (await leadsTo(fresh, identity)))
      renewals.set(kubeconfig, fresh);
  }
  return renewals;
}

/** An export holds each secret as JSON text of its own. */
function renewedIn(json: string, renewals: Renewals): unknown {
  return JSON.parse(json, (key, value: unknown) => {
    if (typeof value !== "string") return value;
    return key === "plaintext"
      ? JSON.stringify(renewedIn(value, renewals))
      : (renewals.get(value) ?? value);
  });
}

/**
 * Puts in state the kubeconfigs that the stack's file names today, where they differ and lead to the
 * very same cluster. Pulumi drops the pending operations when it imports.
 */
export async function renewCredentials(stack: Stack): Promise<Renewals> {
  const state = await exportState(stack, { showSecrets: true });
  const renewals = await findRenewals(stack, state ?? {});
  if (renewals.size > 0)
    await importState(stack, renewedIn(JSON.stringify(state), renewals) as Deployment);
  return renewals;
}
