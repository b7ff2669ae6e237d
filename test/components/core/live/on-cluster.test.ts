import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { KubeClient, refOf } from "../../../../lib/kube/client";
import { findLive } from "../../../../components/core/live/lookup";
import { prune } from "../../../../components/core/live/prune";
import { waitUntilGone } from "../../../../components/core/live/removal";
import { immutableChanges, lossFromReplacing } from "../../../../components/core/live/replacement";
import { refuseForeignObjects } from "../../../../components/core/live/ownership";
import { Mark, withMarks } from "../../../../components/core/model/marks";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import { eventually, namespace, RBAC } from "../../../support/shared-cluster";
import { podSpec, workload } from "../../../support/workloads";

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startTestCluster();
});
afterAll(() => cluster?.stop());

const instance = { project: "p", stack: "s", origin: "here" };

function ours(object: any, origin = instance.origin, more = {}): any {
  const annotations = { ...object.metadata.annotations, ...more };
  return withMarks(
    { ...object, metadata: { ...object.metadata, annotations } },
    { ...instance, origin },
  );
}

const configMap = (name: string, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "default", ...metadata },
});

async function pruned(refs: any[]): Promise<string[]> {
  const said: string[] = [];
  await prune(cluster.client, refs, {
    instance,
    isWanted: async () => false,
    say: (line) => said.push(line),
  });
  return said.sort();
}

async function defineKind(kind: string, scope = "Namespaced") {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [
    { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } },
  ];
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.test.example` },
    spec: { group: "test.example", scope, names: { kind, plural }, versions },
  };
  await cluster.client.apply(ours(crd));
  const type = { apiVersion: "test.example/v1", kind };
  await eventually("the kind", () => cluster.client.resourceFor(type));
  return {
    crd: ours(crd),
    object: ours({ ...type, metadata: { name: "one", namespace: "default" } }),
  };
}

describe("pruning", () => {
  test("deletes only what is this very stack's and nobody has adopted", async () => {
    const { client } = cluster;
    const parent = await client.create(configMap("parent"));
    const ownerReferences = [
      { ...refOf(parent), namespace: undefined, uid: parent.metadata.uid, controller: true },
    ];
    const objects = [
      ours(configMap("mine")),
      ours(configMap("twin"), "elsewhere"),
      ours(configMap("child", { ownerReferences })),
    ];
    for (const object of objects) await client.create(object);

    expect(await pruned([parent, ...objects, configMap("absent")].map(refOf))).toEqual([
      "Deleting ConfigMap default/mine",
      expect.stringMatching(/child in place, because ConfigMap parent has taken it over/),
      expect.stringMatching(/parent in place, because it now belongs to someone/),
      expect.stringMatching(/twin in place, because a stack of the same name/),
    ]);
    const names = (
      await client.list({ apiVersion: "v1", kind: "ConfigMap", namespace: "default" })
    ).map(({ metadata }) => metadata.name);
    expect(names.filter((name) => name !== "kube-root-ca.crt")).toEqual([
      "child",
      "parent",
      "twin",
    ]);
  });

  test("leaves a CRD that has objects, and finds an object whose version is no longer served", async () => {
    const { crd, object } = await defineKind("Gadget");
    await cluster.client.create(object);
    expect(await pruned([refOf(crd)])).toEqual([
      expect.stringContaining("would delete Gadget default/one"),
    ]);

    const earlier = { ...refOf(object), apiVersion: "test.example/v1alpha1", namespace: undefined };
    expect(await pruned([refOf(crd), earlier])).toEqual([
      `Deleting CustomResourceDefinition ${crd.metadata.name}`,
      "Deleting Gadget default/one",
    ]);
  });

  test("names the object and the finalizer that hold a namespace", async () => {
    const { client } = cluster;
    const stuck = await client.create(namespace("stuck"));
    await client.create(
      configMap("held", { namespace: "stuck", finalizers: ["test.example/hold"] }),
    );
    await client.delete(refOf(stuck));
    await expect(waitUntilGone(client, [stuck], () => undefined, 1000)).rejects.toThrow(
      "ConfigMap stuck/held has the finalizer test.example/hold",
    );
  });
});

describe("replacing", () => {
  const changes = (live: any, declared: any) =>
    immutableChanges(cluster.client, live, { declared, fitted: declared });

  test("is for an immutable field, and never for an object that is invalid in itself", async () => {
    const web = workload("Deployment", "web", podSpec(), 0);
    const live = await cluster.client.apply(web);
    const relabelled = { ...workload("Deployment", "other", podSpec(), 0), metadata: web.metadata };
    const invalid = { ...relabelled, spec: { ...relabelled.spec, replicas: -1 } };

    expect(await changes(live, { ...web, spec: { ...web.spec, replicas: 2 } })).toBeUndefined();
    expect(await changes(live, relabelled)).toEqual(["spec.selector"]);
    expect(await changes(live, invalid)).toBeUndefined();
  });

  test("a CRD loses its objects", async () => {
    const { crd, object } = await defineKind("Gizmo");
    await cluster.client.create(object);
    const live = (await cluster.client.get(refOf(crd)))!;
    expect(await changes(live, { ...crd, spec: { ...crd.spec, scope: "Cluster" } })).toEqual([
      "spec.scope",
    ]);
    expect(await lossFromReplacing(cluster.client, live)).toBe("Gizmo default/one");
  });
});

test("a stack of the same name from elsewhere gives up its objects only once it has expired", async () => {
  const { client } = cluster;
  const role = { apiVersion: RBAC, kind: "ClusterRole", metadata: { name: "twin" } };
  const adopt = () => refuseForeignObjects(client, [role], instance);
  await client.create(ours(role, "elsewhere"));
  await expect(adopt()).rejects.toThrow("--take-over");

  await client.apply(
    ours(namespace("twin"), "elsewhere", { [Mark.expiresAt]: "2999-01-01T00:00:00Z" }),
  );
  await expect(adopt()).rejects.toThrow("ClusterRole twin");

  await client.apply(
    ours(namespace("twin"), "elsewhere", { [Mark.expiresAt]: "2001-01-01T00:00:00Z" }),
  );
  await expect(adopt()).resolves.toBeUndefined();
});

test("look-ups at the same time ask once how the cluster serves their kind", async () => {
  const client = new KubeClient(cluster.kubeconfig);
  const requests = vi.spyOn(client.connection, "json");
  const names = ["default", "kube-system", "none"];
  const found = await Promise.all(
    names.map((name) => findLive(client, { apiVersion: "v1", kind: "Namespace", name })),
  );
  expect(found.map((live) => live?.metadata.name)).toEqual(["default", "kube-system", undefined]);
  expect(requests.mock.calls.filter(([, path]) => path === "/api/v1")).toHaveLength(1);
});
