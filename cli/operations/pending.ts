// A killed run leaves operations pending in state. The engine does updates and deletes again, and
// every create of ours copes with an earlier attempt. What remains is an operation that is not
// repeated: a create that the next run does not want, or a delete of something that it does want.
import { messageOf } from "../../lib/model/errors";
import type { KubeObject } from "../../lib/model/kube-object";
import { isOwnedBy } from "../../lib/model/marks";
import { exportState, importState } from "./backend";
import { describeUrn } from "./progress";
import type { Stack } from "./stack";
import { resourcesOf, revealed, type Deployment, type StoredResource } from "./state";

/** A resource that may exist although state never learned of it. */
export interface HalfMade {
  resource: StoredResource;
  /** Set for an object in a Kubernetes cluster. */
  kubeconfig?: string;
}

type Say = (line: string) => void;

function kubeconfigOf(resource: StoredResource, state: Deployment | undefined): string | undefined {
  const provider = resourcesOf(state).find(
    ({ urn, id = "" }) => `${urn}::${id}` === resource.provider,
  );
  return revealed(provider?.inputs?.kubeconfig) as string | undefined;
}

export async function findHalfMade(stack: Stack): Promise<HalfMade[]> {
  const state = await exportState(stack, { showSecrets: true });
  const resources = resourcesOf(state);
  return (state?.deployment?.pending_operations ?? []).flatMap(({ type, resource }) => {
    const isKnown = resources.some(({ urn }) => urn === resource.urn);
    const isPulumis = !resource.custom || /^pulumi(-nodejs)?:/.test(resource.type);
    if (type !== "creating" || isKnown || isPulumis || resource.deletedWith) return [];
    return { resource, kubeconfig: kubeconfigOf(resource, state) };
  });
}

async function removeObject(
  stack: Stack,
  resource: StoredResource,
  kubeconfig: string,
): Promise<void> {
  // Deleting one of these takes other people's objects along, and it may be older than the run.
  if (resource.retainOnDelete || resource.type.endsWith(":CustomResourceDefinition")) return;
  const { KubeClient, refOf } = await import("../../lib/kube/client");
  const { waitUntil } = await import("../../lib/kube/wait");
  const client = new KubeClient(kubeconfig);
  const ref = refOf(revealed(resource.inputs) as KubeObject);
  const live = await client.get(ref);
  if (!live || !isOwnedBy(live, { project: stack.project.name, stack: stack.name })) return;
  await client.delete(ref, live.metadata.uid);
  await waitUntil(
    `${describeUrn(resource.urn)}, which an interrupted run left, to go`,
    async () => ((await client.get(ref)) ? "it is still terminating" : undefined),
    { timeoutMs: 300_000, intervalMs: 250 },
  );
}

/** Call it only after a run of ours has succeeded: that proves that the run which made them is dead. */
export async function removeHalfMade(
  stack: Stack,
  found: readonly HalfMade[],
  say: Say,
): Promise<void> {
  await Promise.all(
    found.map(async ({ resource, kubeconfig }) => {
      if (kubeconfig) return removeObject(stack, resource, kubeconfig);
      say(
        `warning: An interrupted run was creating ${describeUrn(resource.urn)}. It may exist outside the stack.`,
      );
    }),
  );
}

/** Whether the object is gone, once a deletion that is under way has ended. */
async function endsUpGone(resource: StoredResource, kubeconfig: string): Promise<boolean> {
  const { KubeClient, refOf } = await import("../../lib/kube/client");
  const { waitUntil } = await import("../../lib/kube/wait");
  const client = new KubeClient(kubeconfig);
  const ref = refOf(revealed(resource.inputs) as KubeObject);
  let live = await client.get(ref);
  const obstacle = async (): Promise<string | undefined> => {
    if (live?.metadata.deletionTimestamp) live = await client.get(ref);
    return live?.metadata.deletionTimestamp && "it is still terminating";
  };
  await waitUntil("its deletion to end", obstacle, { timeoutMs: 300_000, intervalMs: 250 });
  return live === undefined;
}

/** What an update has to know of the run before it. */
export interface Aftermath {
  hasPendingOperations: boolean;
  /** State lists objects that were deleted, and only a refresh has them made again. */
  isStale: boolean;
}

export async function findAftermath(stack: Stack, say: Say): Promise<Aftermath> {
  const state = await exportState(stack, { showSecrets: true });
  const pending = state?.deployment?.pending_operations ?? [];
  const gone = await Promise.all(
    pending.map(async ({ type, resource }) => {
      const kubeconfig = kubeconfigOf(resource, state);
      if (type !== "deleting" || !kubeconfig) return false;
      // The update may be the very cure, with new credentials or a new cluster, so it goes ahead.
      return endsUpGone(resource, kubeconfig).catch((error: unknown) => {
        if (resource.deletedWith) return false;
        say(
          `warning: An interrupted run was deleting ${describeUrn(resource.urn)}. If it is missing, run: scalebed nightly ${stack.name} --repair. ${messageOf(error)}`,
        );
        return false;
      });
    }),
  );
  return { hasPendingOperations: pending.length > 0, isStale: gone.includes(true) };
}

/** Ends the pending operations after a successful update, or Pulumi would warn of them for ever. */
export async function settlePendingOperations(stack: Stack, say: Say): Promise<void> {
  await removeHalfMade(stack, await findHalfMade(stack), say);
  const state = await exportState(stack);
  if (!state?.deployment?.pending_operations?.length) return;
  await importState(stack, {
    ...state,
    deployment: { ...state.deployment, pending_operations: [] },
  });
}
