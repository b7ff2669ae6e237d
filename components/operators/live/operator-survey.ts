import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { NAMESPACE } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { isOwnedBy, type Owner } from "../../core/model/marks";
import { versionOfCsv, type OperatorPlan, type OperatorRequest } from "../model/operators";
import { findRelease } from "./catalog";
import {
  csvProblem,
  listCsvs,
  OPERATOR_GROUP,
  SUBSCRIPTION,
  type Csv,
  type Subscription,
} from "./olm";
import { asksFor } from "./subscribe";

/** Someone else's installation, which is used as it is. */
function borrowed(request: OperatorRequest, where: KubeObject, csvs: Csv[]): OperatorRequest {
  const { operator } = request;
  const { namespace = request.namespace } = where.metadata;
  const beside = csvs.filter(({ metadata }) => metadata.namespace === namespace);
  const working = beside.find((csv) => !csvProblem(csv));
  if (working) return { operator, namespace, version: versionOfCsv(working.metadata.name) };
  const problem = beside.map(csvProblem).join("; ") || "its Subscription has installed nothing";
  throw new ScalebedError(
    `Someone else put ${operator.title} in namespace ${namespace}, and it does not work: ${problem}. Repair or remove it.`,
  );
}

function requireRoom(
  { operator, namespace }: OperatorRequest,
  subscriptions: readonly Subscription[],
  groups: readonly KubeObject[],
): void {
  const cannot = `Cannot install ${operator.title} in namespace ${namespace}`;
  const neighbour = subscriptions.find(
    ({ metadata, spec }) => metadata.namespace === namespace && spec.name !== operator.name,
  );
  if (neighbour) {
    throw new ScalebedError(
      `${cannot}: OLM would tie its upgrades to those of ${describeObject(neighbour)}. It needs a namespace to itself.`,
    );
  }
  if (groups.length > 1) {
    throw new ScalebedError(
      `${cannot}: it has ${groups.length} OperatorGroups, and OLM works with only one. Delete the others.`,
    );
  }
}

/**
 * Looks at a standing cluster, and refuses what cannot be installed there. Each part is declared
 * when it is absent or ours: leaving out what an earlier run made would delete it.
 */
export async function surveyOperator(
  client: KubeClient,
  request: OperatorRequest,
  owner: Owner,
): Promise<OperatorPlan> {
  const { operator, namespace } = request;
  const [home, groups, subscriptions, csvs, operands] = await Promise.all([
    client.get({ ...NAMESPACE, name: namespace }),
    client.list({ ...OPERATOR_GROUP, namespace }),
    client.list<Subscription>(SUBSCRIPTION),
    listCsvs(client, operator),
    client.list(operator.operand),
  ]);
  const ours = (object: KubeObject | undefined): boolean => !!object && isOwnedBy(object, owner);
  const toPackage = subscriptions.filter(({ spec }) => spec.name === operator.name);
  const subscription = toPackage.find(ours) ?? toPackage[0];
  const operand = operands.length === 0 || operands.some(ours);

  // A CSV carries no marks. Without a Subscription, it is ours only in a place that we prepared.
  const prepared = ours(home) || groups.some(ours);
  const theirs = subscription
    ? !ours(subscription) && subscription
    : csvs.find(({ metadata }) => !(prepared && metadata.namespace === namespace));
  if (theirs) {
    // They may have taken over the Subscription in our namespace, which must then stay.
    const here = theirs.metadata.namespace === namespace;
    const kept = { namespace: here && ours(home), group: here && groups.some(ours) };
    return {
      ...borrowed(request, theirs, csvs),
      declares: { ...kept, subscription: false, operand },
    };
  }

  if (subscription && subscription.metadata.namespace !== namespace) {
    throw new ScalebedError(
      `This stack installed ${operator.title} as ${describeObject(subscription)}, and cannot move it to ${namespace}. Remove it first, then install it again.`,
    );
  }
  requireRoom(request, subscriptions, groups);
  if (!subscription || !asksFor(subscription, request)) await findRelease(client, request);
  return {
    ...request,
    declares: {
      namespace: !home || ours(home),
      group: groups.every(ours),
      subscription: true,
      operand,
    },
  };
}
