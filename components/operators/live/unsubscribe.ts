import { refOf, type KubeClient, type ObjectRef } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { ScalebedError } from "../../../lib/model/errors";
import { CRD } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { belongsTo, type StackInstance } from "../../core/model/marks";
import type { OperatorRequest } from "../model/operators";
import { INSTALL_PLAN, listCsvs, subscriptionRef, type Csv, type Subscription } from "./olm";

async function remove(client: KubeClient, objects: readonly KubeObject[]): Promise<void> {
  await Promise.all(
    objects.map(async (object) => {
      const { uid } = object.metadata;
      await client.delete(refOf(object), uid);
      await waitUntil(
        `${describeObject(object)} to go`,
        async () => {
          const left = (await client.get(refOf(object)))?.metadata;
          return left && left.uid === uid
            ? `it is held by ${left.finalizers?.join(", ") ?? "nothing"}`
            : undefined;
        },
        { timeoutMs: 5 * 60_000, intervalMs: 250 },
      );
    }),
  );
}

/** The Subscription goes first, or it would install the operator again. Deleting it stops nothing. */
export async function removeOperator(
  client: KubeClient,
  { operator, namespace }: OperatorRequest,
  subscription: Subscription | undefined,
): Promise<void> {
  if (subscription) {
    const plans = (await client.list({ ...INSTALL_PLAN, namespace })).filter(({ metadata }) =>
      metadata.ownerReferences?.every(({ uid }) => uid === subscription.metadata.uid),
    );
    await remove(client, [subscription]);
    await remove(client, plans);
  }
  await remove(client, await listCsvs(client, operator, namespace));
}

/** The CRDs of these operators that hold no object. Deleting another would delete people's data. */
async function unusedCrds(client: KubeClient, csvs: readonly Csv[]): Promise<ObjectRef[]> {
  const owned = csvs.flatMap(({ spec }) => spec.customresourcedefinitions?.owned ?? []);
  const used = new Set<string>();
  for (const { name, version, kind } of owned) {
    const apiVersion = `${name.slice(name.indexOf(".") + 1)}/${version}`;
    if ((await client.list({ apiVersion, kind })).length > 0) used.add(name);
  }
  const unused = new Set(owned.map(({ name }) => name).filter((name) => !used.has(name)));
  return [...unused].map((name) => ({ ...CRD, name }));
}

/**
 * Removes the operator, and what OLM would leave of it.
 *
 * @param since What is older than this was there before us, and stays.
 */
export async function unsubscribe(
  client: KubeClient,
  request: OperatorRequest,
  { owner, since }: { owner: StackInstance; since: string },
): Promise<void> {
  const { operator, namespace } = request;
  const subscription = await client.get<Subscription>(subscriptionRef(request));
  if (subscription && !belongsTo(subscription, owner)) return;

  const csvs = await listCsvs(client, operator, namespace);
  const [operand] = csvs.length > 0 ? await client.list({ ...operator.operand, namespace }) : [];
  if (operand) {
    throw new ScalebedError(
      `Cannot remove ${operator.title} while ${describeObject(operand)} exists: without its ` +
        "operator, that could never be deleted. Delete it, and try again.",
    );
  }
  await removeOperator(client, request, subscription);

  const olmRecord = {
    apiVersion: "operators.coreos.com/v1",
    kind: "Operator",
    name: `${operator.name}.${namespace}`,
  };
  // OLM makes its record anew for as long as any of the rest remains.
  for (const refs of [[...operator.litter, ...(await unusedCrds(client, csvs))], [olmRecord]]) {
    const found = await Promise.all(refs.map((ref) => client.get(ref)));
    const ours = found
      .filter((object) => object !== undefined)
      .filter(({ metadata }) => Date.parse(metadata.creationTimestamp ?? "") >= Date.parse(since));
    await remove(client, ours);
  }
}
