import { absent, refOf, type KubeClient, type ObjectRef } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { valueAt } from "../../../lib/model/json";
import { NAMESPACE } from "../../../lib/model/kinds";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { POD, UNFINISHED_PODS, type Pod } from "../../../lib/model/pod";
import { SCALED_OBJECT } from "../../../lib/model/scalers";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import { RELEASED, stopping, templateUsesGpus, usesGpus } from "../model/gpu-release";

/** Kinds that can make GPU pods later, even with none now. */
const MAKERS = [
  { apiVersion: "keda.sh/v1alpha1", kind: "ScaledJob" },
  { apiVersion: "batch/v1", kind: "CronJob" },
  DEPLOYMENT,
  { apiVersion: "apps/v1", kind: "StatefulSet" },
];

interface Undo {
  ref: ObjectRef;
  patch: object;
}

/** The object and its controllers, the topmost first. */
async function lineage(client: KubeClient, object: KubeObject): Promise<KubeObject[]> {
  const { ownerReferences, namespace } = object.metadata;
  const controller = ownerReferences?.find((owner) => owner.controller);
  const owner = controller && (await client.get({ ...controller, namespace }));
  return [...(owner ? await lineage(client, owner) : []), object];
}

async function gpuPods(client: KubeClient, namespace: string): Promise<Pod[]> {
  const pods = await client.list<Pod>({ ...POD, namespace, fieldSelector: UNFINISHED_PODS });
  return pods.filter(({ spec }) => usesGpus(spec));
}

/** What must stop, ScaledObjects first: they would scale their targets up again. */
async function gpuUsers(client: KubeClient, namespace: string): Promise<KubeObject[]> {
  const makers = (
    await Promise.all(MAKERS.map((kind) => client.list({ ...kind, namespace })))
  ).flat();
  const users = new Map<string | undefined, KubeObject>();
  for (const object of [
    ...makers.filter(templateUsesGpus),
    ...(await gpuPods(client, namespace)),
  ]) {
    const line = await lineage(client, object);
    // Stopping a CronJob or a ScaledJob leaves its running Jobs, so those are stopped too.
    const topmost = line.find(stopping) ?? object;
    for (const user of [topmost, ...line.filter(({ kind }) => kind === "Job")])
      users.set(user.metadata.uid, user);
  }
  const targets = [...users.values()].map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  const scalers = (await client.list({ ...SCALED_OBJECT, namespace })).filter((scaler) => {
    const { kind = "Deployment", name } = valueAt(scaler, "spec", "scaleTargetRef") as {
      kind?: string;
      name: string;
    };
    return targets.includes(`${kind}/${name}`);
  });
  return [...scalers, ...users.values()];
}

async function recordedUndos(client: KubeClient, name: string): Promise<Undo[]> {
  const namespace = await client.get({ ...NAMESPACE, name });
  return JSON.parse(namespace?.metadata.annotations?.[RELEASED] ?? "[]") as Undo[];
}

async function record(client: KubeClient, name: string, undos: Undo[]): Promise<void> {
  const annotations = { [RELEASED]: undos.length > 0 ? JSON.stringify(undos) : null };
  await client.patch({ ...NAMESPACE, name }, { metadata: { annotations } });
}

/** Stops everything in the namespace that uses GPUs, and returns what it stopped once their pods are gone. */
export async function releaseGpus(client: KubeClient, namespace: string): Promise<string[]> {
  const users = await gpuUsers(client, namespace);
  if (users.length === 0) return [];
  const edits = users.map((user) => ({ ref: refOf(user), edit: stopping(user) }));
  const undos = edits.flatMap(({ ref, edit }) => (edit ? [{ ref, patch: edit.undo }] : []));
  await record(client, namespace, [...(await recordedUndos(client, namespace)), ...undos]);
  for (const { ref, edit } of edits) {
    if (edit) await client.patch(ref, edit.patch);
    else if (ref.kind === "Pod") await client.delete(ref);
  }
  const obstacle = async (): Promise<string | undefined> =>
    (await gpuPods(client, namespace)).map(describeObject).join(", ") || undefined;
  await waitUntil(`the GPU pods of ${namespace} to go`, obstacle, {
    timeoutMs: 180_000,
    intervalMs: 500,
  });
  return users.map(describeObject);
}

/** Undoes `releaseGpus`, but for bare pods, which are gone. */
export async function resumeGpuUsers(client: KubeClient, namespace: string): Promise<void> {
  const undos = await recordedUndos(client, namespace);
  if (undos.length === 0) return;
  for (const { ref, patch } of undos.toReversed()) {
    // Whoever can edit the annotation gains no reach beyond its namespace.
    if (!(await client.resourceFor(ref))?.namespaced) continue;
    await client.patch({ ...ref, namespace }, patch).catch(absent);
  }
  await record(client, namespace, []);
}
