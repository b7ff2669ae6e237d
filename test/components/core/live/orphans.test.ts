import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { KubeClient, refOf } from "../../../../lib/kube/client";
import { findHelmOrphans } from "../../../../components/core/live/helm-orphans";
import { findOrphans, removeOrphans } from "../../../../components/core/live/orphans";
import { STANDS_ON } from "../../../../components/core/model/dependents";
import { describeObject } from "../../../../lib/model/kube-object";
import { Mark, withMarks } from "../../../../components/core/model/marks";
import type { Orphan } from "../../../../components/core/model/orphans";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";

let cluster: TestCluster;
let client: KubeClient;
beforeAll(async () => {
  cluster = await startTestCluster();
  client = cluster.client;
});
afterAll(() => cluster.stop());

const [PAST, FUTURE] = ["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"];
const RBAC = "rbac.authorization.k8s.io";

const namespace = (name: string, expiresAt?: string, more = {}): any => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, annotations: { [Mark.expiresAt]: expiresAt, ...more } },
});
const role = (name: string): any => ({
  apiVersion: `${RBAC}/v1`,
  kind: "ClusterRole",
  metadata: { name },
});
const binding = (name: string, to: string, subjects: object[] = []): any => ({
  ...role(name),
  kind: "ClusterRoleBinding",
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: to },
  subjects,
});

/** Each test has a project of its own, and so sees none of the others' objects. */
function scene(project: string, tracked: string[] = []) {
  return {
    own: (stack: string, ...objects: any[]) =>
      Promise.all(objects.map((object) => client.create(withMarks(object, { project, stack })))),
    find: (as = client) => findOrphans(as, { project, tracked: new Set(tracked), now: Date.now() }),
  };
}

const names = (orphans: Orphan[]) => orphans.map(({ object }) => describeObject(object)).sort();
async function isLive(object: any): Promise<boolean> {
  const found = await client.get(refOf(object));
  return found !== undefined && !found.metadata.deletionTimestamp;
}

/** A client with only these rights. */
async function limitedTo(user: string, rules: object[]): Promise<KubeClient> {
  await client.create({ ...role(user), rules });
  await client.create(binding(user, user, [{ apiGroup: RBAC, kind: "User", name: user }]));
  const config = JSON.parse(cluster.kubeconfig);
  config.users[0].user.as = user;
  const limited = new KubeClient(JSON.stringify(config));
  await vi.waitFor(() => limited.list({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole" }), 20_000);
  return limited;
}

test("pr-1 is swept while pr-12 and what they share stay", async () => {
  const { own, find } = scene("prefix");
  const gone = await own(
    "s-pr-1",
    namespace("a-pr-1", PAST),
    role("a-pr-1"),
    binding("a-pr-1", "a-pr-1"),
  );
  const stay = [
    ...(await own("s-pr-12", namespace("a-pr-12", FUTURE), role("a-pr-12"))),
    ...(await own("s", namespace("a-keda"), role("a-keda"))),
  ];
  const report = await removeOrphans(client, await find());
  expect(report.map(({ outcome }) => outcome)).toEqual(["removed", "removed", "removed"]);
  expect(await Promise.all(gone.map(isLive))).not.toContain(true);
  expect(await Promise.all(stay.map(isLive))).not.toContain(false);
  expect(await find()).toEqual([]);
});

test("of objects with no namespace, only a vanished pull request's are orphans", async () => {
  const { own, find } = scene("lost", ["s-pr-3"]);
  await own("s-pr-2", role("b-orphan"));
  await own("s-pr-3", role("b-has-state"), namespace("b-has-state", PAST));
  await own("manifests", role("b-never-had-a-namespace"));
  await scene("another-project").own("s-pr-2", role("b-theirs"), namespace("b-theirs", PAST));
  await client.create(namespace("b-unmarked", PAST));
  await own("s-pr-4", namespace("b-garbled", "1"));
  const [later] = await own("s-pr-5", namespace("b-later-format", PAST));
  await client.patch(refOf(later), { metadata: { labels: { [Mark.format]: "3" } } });
  expect(names(await find())).toEqual(["ClusterRole b-orphan"]);
  await client.patch(refOf(later), { metadata: { labels: { [Mark.format]: "1" } } });
  expect(names(await find())).toContain("Namespace b-later-format");
});

test("an expired namespace stays while a live stack stands on its own", async () => {
  const { own, find } = scene("base");
  await own("s", namespace("c", PAST));
  const [pr] = await own("s-pr-1", namespace("c-pr-1", FUTURE, { [STANDS_ON]: "base/s" }));
  expect(await find()).toEqual([]);
  await client.patch(refOf(pr), { metadata: { annotations: { [Mark.expiresAt]: PAST } } });
  expect(names(await find())).toEqual(["Namespace c", "Namespace c-pr-1"]);
});

test("a renewal between looking and deleting keeps the namespace and its roles", async () => {
  const { own, find } = scene("renewed");
  const objects = await own("s-pr-1", namespace("d-pr-1", PAST), role("d-pr-1"));
  const orphans = await find();
  await client.patch(refOf(objects[0]), {
    metadata: { annotations: { [Mark.expiresAt]: FUTURE } },
  });
  expect((await removeOrphans(client, orphans)).map(({ outcome }) => outcome)).toEqual([
    "kept",
    "kept",
  ]);
  expect(await Promise.all(objects.map(isLive))).toEqual([true, true]);
});

test("without the right to list namespaces, nothing is called an orphan", async () => {
  const { own, find } = scene("forbidden");
  await own("s-pr-1", role("e-pr-1"));
  const blind = await limitedTo("blind", [{ apiGroups: [RBAC], resources: ["*"], verbs: ["*"] }]);
  await expect(find(blind)).rejects.toThrow(/namespaces is forbidden/);
  await expect(findHelmOrphans(blind, "app=x")).rejects.toThrow(/namespaces is forbidden/);
});

test("removal carries on past a failure", async () => {
  const { own, find } = scene("partly");
  await own("s-pr-1", role("f-1"), role("f-2"));
  const limited = await limitedTo("partly", [
    { apiGroups: ["*"], resources: ["*"], verbs: ["list"] },
    { apiGroups: [RBAC], resources: ["*"], verbs: ["delete"], resourceNames: ["f-2"] },
  ]);
  expect(await removeOrphans(limited, await find(limited))).toMatchObject([
    { name: "f-1", outcome: "failed", reason: expect.stringContaining("forbidden") },
    { name: "f-2", outcome: "removed" },
  ]);
});

test("Helm's orphans are those selected whose release namespace is gone and that nothing live uses", async () => {
  const helm = (object: any, releaseNamespace: string, app = "wva") => ({
    ...object,
    metadata: {
      ...object.metadata,
      labels: { app, "app.kubernetes.io/managed-by": "Helm" },
      annotations: {
        "meta.helm.sh/release-name": "r",
        "meta.helm.sh/release-namespace": releaseNamespace,
      },
    },
  });
  const account = { kind: "ServiceAccount", name: "controller", namespace: "default" };
  const objects = [
    helm(role("h-dead"), "gone"),
    helm(binding("h-dead", "h-dead", [{ ...account, namespace: "gone" }]), "gone"),
    helm(role("h-live"), "default"),
    helm(role("h-unselected"), "gone", "other"),
    { ...role("h-by-hand"), metadata: { name: "h-by-hand", labels: { app: "wva" } } },
    helm(role("h-shared"), "gone"),
    {
      ...binding("h-user", "h-shared"),
      kind: "RoleBinding",
      metadata: { name: "h-user", namespace: "default" },
    },
    helm(
      {
        apiVersion: "v1",
        kind: "ServiceAccount",
        metadata: { name: "controller", namespace: "default" },
      },
      "default",
    ),
    helm(role("h-taken"), "gone"),
    helm(binding("h-taken", "h-taken", [account]), "gone"),
  ];
  await Promise.all(objects.map((object) => client.create(object)));
  const { orphans, inUse } = await findHelmOrphans(client, "app=wva");
  expect(names(orphans)).toEqual(["ClusterRole h-dead", "ClusterRoleBinding h-dead"]);
  expect(names(inUse)).toEqual([
    "ClusterRole h-shared",
    "ClusterRole h-taken",
    "ClusterRoleBinding h-taken",
  ]);
  await expect(findHelmOrphans(client, "app in")).rejects.toMatchObject({ exitStatus: 2 });
});
