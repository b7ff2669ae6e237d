import type { KubeClient, ObjectRef } from "../../../lib/kube/client";
import type { Condition, KubeObject } from "../../../lib/model/kube-object";
import type { OperatorPackage, OperatorRequest } from "../model/operators";

const apiVersion = "operators.coreos.com/v1alpha1";

export const SUBSCRIPTION = { apiVersion, kind: "Subscription" };
export const INSTALL_PLAN = { apiVersion, kind: "InstallPlan" };
export const CSV = { apiVersion, kind: "ClusterServiceVersion" };
export const CATALOG_SOURCE = { apiVersion, kind: "CatalogSource" };
export const OPERATOR_GROUP = { apiVersion: "operators.coreos.com/v1", kind: "OperatorGroup" };

export interface Subscription extends KubeObject {
  spec: { name: string; channel: string; installPlanApproval?: string; startingCSV?: string };
  status?: { installedCSV?: string; installPlanRef?: { name: string }; conditions?: Condition[] };
}

export interface InstallPlan extends KubeObject {
  spec: { approved: boolean; clusterServiceVersionNames: string[] };
  status?: { phase?: string; message?: string; conditions?: Condition[] };
}

/** A ClusterServiceVersion: one installed version of an operator. */
export interface Csv extends KubeObject {
  spec: {
    customresourcedefinitions?: { owned?: { name: string; version: string; kind: string }[] };
  };
  status?: { phase?: string; message?: string };
}

export function subscriptionRef({ operator, namespace }: OperatorRequest): ObjectRef {
  return { ...SUBSCRIPTION, namespace, name: operator.name };
}

/** The operator's installed versions, without the copies that OLM puts in other namespaces. */
export async function listCsvs(
  client: KubeClient,
  { csvName }: OperatorPackage,
  namespace?: string,
): Promise<Csv[]> {
  const all = await client.list<Csv>({ ...CSV, namespace, labelSelector: "!olm.copiedFrom" });
  return all.filter(({ metadata }) => metadata.name.split(".")[0] === csvName);
}

/** Why an installed version does not work, if it does not. */
export function csvProblem({ metadata, status }: Csv): string | undefined {
  if (status?.phase === "Succeeded") return undefined;
  const detail = status?.message ? `: ${status.message}` : "";
  return `${metadata.name} is ${status?.phase ?? "Pending"}${detail}`;
}

/** The install plan that the Subscription points at. After an install, that is the next upgrade's. */
export async function currentPlan(
  client: KubeClient,
  { metadata: { namespace }, status }: Subscription,
): Promise<InstallPlan | undefined> {
  const name = status?.installPlanRef?.name;
  return name ? client.get<InstallPlan>({ ...INSTALL_PLAN, namespace, name }) : undefined;
}
