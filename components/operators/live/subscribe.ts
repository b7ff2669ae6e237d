import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { describeObject } from "../../../lib/model/kube-object";
import { isOwnedBy, withMarks, type Owner } from "../../core/model/marks";
import {
  isBuildOf,
  MARKETPLACE_NAMESPACE,
  type OperatorRequest,
  type Release,
} from "../model/operators";
import { findRelease, waitForPackage } from "./catalog";
import { CSV, currentPlan, subscriptionRef, type Subscription } from "./olm";
import { removeOperator } from "./unsubscribe";

export interface Subscribed extends Release {
  /** When the Subscription was made, by the cluster's clock. */
  since: string;
}

/** Whether the Subscription is pinned to the wanted version, or, like the request, to none. */
export function asksFor({ spec }: Subscription, { version }: OperatorRequest): boolean {
  if (version === undefined || !spec.startingCSV) return !version && !spec.startingCSV;
  return isBuildOf(spec.startingCSV, version);
}

/** What has gone wrong that OLM never mends: only a new Subscription does. */
async function deadEnd(
  client: KubeClient,
  subscription: Subscription,
): Promise<string | undefined> {
  const { metadata, spec, status } = subscription;
  const installed = status?.installedCSV;
  if (!installed) {
    const plan = await currentPlan(client, subscription);
    return plan?.status?.phase === "Failed" ? `${describeObject(plan)} failed` : undefined;
  }
  if (spec.startingCSV && installed !== spec.startingCSV) {
    return `${installed} is installed in place of ${spec.startingCSV}`;
  }
  const csv = await client.get({ ...CSV, namespace: metadata.namespace, name: installed });
  return csv ? undefined : `${installed} was deleted`;
}

/** How the Subscription differs from the one that `subscribe` made. */
export async function subscriptionProblem(
  client: KubeClient,
  request: OperatorRequest,
): Promise<string | undefined> {
  const found = await client.get<Subscription>(subscriptionRef(request));
  const subject = `The Subscription to ${request.operator.title}`;
  if (!found) return `${subject} is gone`;
  const pinned = found.spec.installPlanApproval === "Manual";
  if (!asksFor(found, request) || pinned !== (request.version !== undefined)) {
    return `${subject} was edited`;
  }
  return deadEnd(client, found);
}

/**
 * Subscribes to the operator. A pinned one gets manual approval, or OLM would go straight on to the
 * newest version. OLM cannot move an installed operator to a chosen version, so that takes a new
 * Subscription; its CRDs and what it runs stay meanwhile.
 */
export async function subscribe(
  client: KubeClient,
  request: OperatorRequest,
  owner: Owner,
): Promise<Subscribed> {
  const { operator } = request;
  const { name, namespace, ...kind } = subscriptionRef(request);
  const found = await client.get<Subscription>(subscriptionRef(request));
  if (found && !isOwnedBy(found, owner)) {
    throw new ScalebedError(
      `${describeObject(found)} is not this stack's, so it is left alone. Delete it, or do without installing ${operator.title}.`,
    );
  }

  let release: Release;
  if (found && asksFor(found, request) && !(await deadEnd(client, found))) {
    release = { channel: found.spec.channel, csv: found.spec.startingCSV };
  } else {
    await waitForPackage(client, operator);
    release = await findRelease(client, request);
    await removeOperator(client, request, found);
  }

  const spec = {
    name: operator.name,
    source: operator.catalog,
    sourceNamespace: MARKETPLACE_NAMESPACE,
    channel: release.channel,
    installPlanApproval: release.csv ? "Manual" : "Automatic",
    startingCSV: release.csv,
  };
  const made = await client.apply(
    withMarks({ ...kind, metadata: { name, namespace }, spec }, owner),
  );
  return { ...release, since: made.metadata.creationTimestamp ?? new Date().toISOString() };
}
