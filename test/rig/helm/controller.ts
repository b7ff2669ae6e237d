// Stands in for the controllers that share a chart's objects: an autoscaler, a CA injector, a volume
// provisioner, an operator that adopts objects, and the kubelet that runs hooks.
import { setTimeout as sleep } from "node:timers/promises";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { configMap, object } from "../../support/charts";
import { eventually } from "../../support/shared-cluster";
import type { Action } from "./history";
import { placed, remove } from "./releases";
import { TASK } from "./shapes";

export const isAdopted = (live: any): boolean =>
  live.metadata.ownerReferences?.some(({ controller }: any) => controller) ?? false;

export class Controller {
  /** What sets each field that it has taken over, by the object's UID. */
  private readonly held = new Map<string, () => Promise<unknown>>();

  constructor(private readonly client: KubeClient) {}

  async act({ verb, target }: Action, namespace: string, round: number): Promise<void> {
    const manifest = placed(target, namespace);
    const live = await this.client.get<any>(refOf(manifest));
    if (!live) return;
    switch (verb) {
      case "scale":
        // More than any chart declares, and never the same twice: only a change takes a field over.
        return this.hold(live, "/spec/replicas", 5 + round, "/scale");
      case "inject":
        return this.hold(live, "/webhooks/0/clientConfig/caBundle", btoa(`authority ${round}`));
      case "fill":
        return live.kind === "PersistentVolumeClaim"
          ? this.bind(live)
          : this.instantiate(live, namespace);
      case "adopt":
        return this.set(live, "/metadata/ownerReferences", [await this.ownerIn(namespace)]);
      case "release":
        return this.set(live, "/metadata/ownerReferences", []);
      case "supplant":
        await remove(this.client, live);
        manifest.metadata.ownerReferences = [await this.ownerIn(namespace)];
        return void (await this.client.create(manifest));
      case "delete":
        return remove(this.client, live);
    }
  }

  /** Puts back the fields of these objects that it had taken over. */
  async restore(objects: readonly any[]): Promise<void> {
    for (const { metadata } of objects) await this.held.get(metadata.uid)?.();
  }

  /** Whether the object is a bound claim, or a CRD that has objects. */
  async holdsData({ kind, spec, status }: any): Promise<boolean> {
    if (kind !== "CustomResourceDefinition")
      return kind === "PersistentVolumeClaim" && status.phase === "Bound";
    return (
      (await this.client.list({ apiVersion: `${spec.group}/v1`, kind: spec.names.kind })).length > 0
    );
  }

  private async hold(live: any, path: string, value: unknown, subresource?: string): Promise<void> {
    const write = () => this.set(live, path, value, subresource);
    this.held.set(live.metadata.uid, write);
    await write();
  }

  private async set(live: any, path: string, value: unknown, subresource = ""): Promise<void> {
    await this.client.connection.json(
      "PATCH",
      (await this.client.pathOf(refOf(live))) + subresource,
      {
        body: [{ op: "add", path, value }],
        headers: { "content-type": "application/json-patch+json" },
        query: { fieldManager: "controller" },
      },
    );
  }

  private async ownerIn(namespace: string): Promise<object> {
    const owner = placed(configMap("controller"), namespace);
    const { metadata } = await this.client.apply(owner);
    return {
      apiVersion: "v1",
      kind: "ConfigMap",
      name: metadata.name,
      uid: metadata.uid,
      controller: true,
    };
  }

  private async bind(claim: any): Promise<void> {
    if (await this.holdsData(claim)) return;
    const { name, namespace, uid } = claim.metadata;
    const { storageClassName, accessModes, resources } = claim.spec;
    const spec = {
      storageClassName,
      accessModes,
      capacity: resources.requests,
      claimRef: { name, namespace, uid },
      csi: { driver: "example.com", volumeHandle: uid },
    };
    await this.client.create(object("v1", "PersistentVolume", uid, { spec }));
    await eventually(`${name} to be bound`, async () =>
      this.holdsData(await this.client.get(refOf(claim))),
    );
  }

  private async instantiate({ spec }: any, namespace: string): Promise<void> {
    const metadata = spec.scope === "Namespaced" ? { namespace } : {};
    const instance = object(`${spec.group}/v1`, spec.names.kind, "one", { metadata });
    // Not the shared client, which remembers a kind's scope.
    const path = [
      "/apis",
      instance.apiVersion,
      ...(metadata.namespace ? ["namespaces", namespace] : []),
      spec.names.plural,
      "one",
    ];
    await this.client.connection.json("PATCH", path.join("/"), {
      body: instance,
      headers: { "content-type": "application/apply-patch+yaml" },
      query: { fieldManager: "controller" },
    });
  }
}

/** Lets the pods of Jobs succeed at once. Gives the function that stops it. */
export function finishTasks(client: KubeClient): () => Promise<void> {
  let running = true;
  const loop = (async () => {
    for (; running; await sleep(200)) {
      const query = {
        apiVersion: "v1",
        kind: "Pod",
        labelSelector: TASK,
        fieldSelector: "status.phase=Pending",
      };
      // A pod may go at any moment, and the next pass sees whatever this one missed.
      for (const pod of await client.list(query).catch(() => []))
        await client
          .patch(refOf(pod), { status: { phase: "Succeeded" } }, "status")
          .catch(() => undefined);
    }
  })();
  return () => ((running = false), loop);
}
