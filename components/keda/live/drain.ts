import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { waitUntil } from "../../../lib/kube/wait";
import { ScalebedError } from "../../../lib/model/errors";
import { NAMESPACE } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";
import { belongsTo, ownerSelector, type Owner, type StackInstance } from "../../core/model/marks";
import { foreignKedaObjects, NAMESPACED_KEDA_KINDS } from "./objects";

const KEDA_FINALIZER = "finalizer.keda.sh";

/** A live operator lets go of an object at once. After this long, none will. */
const OPERATOR_PATIENCE_MS = 30_000;

export async function refuseWhileOthersUseKeda(client: KubeClient, owner: Owner): Promise<void> {
  const theirs = (await foreignKedaObjects(client, owner)).map(describeObject);
  if (theirs.length === 0) return;
  throw new ScalebedError(
    `Removing KEDA would delete what is not this stack's: ${someOf(theirs)}. ` +
      "Have their owners delete them, and try again.",
  );
}

async function dropFinalizer(client: KubeClient, object: KubeObject): Promise<void> {
  const { finalizers = [], resourceVersion } = object.metadata;
  const metadata = {
    resourceVersion,
    finalizers: finalizers.filter((name) => name !== KEDA_FINALIZER),
  };
  await client.patch(refOf(object), { metadata }).catch((error: unknown) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}

/**
 * Deletes the KEDA objects in the stack's own namespaces, and waits until they are gone. Done while
 * the operator runs, this keeps their finalizers from holding up the namespaces for ever.
 *
 * @param only Narrows it to these of the stack's namespaces.
 */
export async function drainKedaObjects(
  client: KubeClient,
  owner: StackInstance,
  only?: readonly string[],
  patienceMs = OPERATOR_PATIENCE_MS,
): Promise<void> {
  const marked = await client.list({
    ...NAMESPACE,
    labelSelector: ownerSelector(owner),
  });
  const queries = marked
    .filter((each) => belongsTo(each, owner) && (only?.includes(each.metadata.name) ?? true))
    .flatMap(({ metadata }) =>
      NAMESPACED_KEDA_KINDS.map((kind) => ({ ...kind, namespace: metadata.name })),
    );
  const giveUpOnOperator = Date.now() + patienceMs;
  const obstacle = async (): Promise<string | undefined> => {
    const left = (await Promise.all(queries.map((query) => client.list(query)))).flat();
    for (const object of left) {
      if (!object.metadata.deletionTimestamp) await client.delete(refOf(object));
      else if (Date.now() > giveUpOnOperator) await dropFinalizer(client, object);
    }
    return left.length > 0 ? `finalizers hold ${left.map(describeObject).join(", ")}` : undefined;
  };
  await waitUntil("KEDA's objects to go", obstacle, { timeoutMs: patienceMs + 90_000 });
}
