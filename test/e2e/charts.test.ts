// One stack with charts and manifests, through the real engine, on a cluster that outlives it.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import YAML from "yaml";
import { refOf } from "../../lib/kube/client";
import { uniqueRbacName } from "../../lib/model/rbac/names";
import {
  binding,
  clusterRole,
  configMap,
  crd,
  deployment,
  hook,
  job,
  object,
  writeChart,
} from "../support/charts";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { Project } from "../support/project";
import { storedState } from "../support/state";

const TOKEN = "s3cret-t0ken";
const patiently = { timeout: 120_000, interval: 250 };
const inApps = { namespace: "apps" };

let cluster: TestCluster;
let project: Project;

const live = (manifest: any): Promise<any> => cluster.client.get(refOf(manifest));
const generated = object("v1", "Secret", "generated", {
  metadata: inApps,
  stringData: { password: "{{ randAlphaNum 24 }}" },
});
const settings = configMap("settings", {
  metadata: inApps,
  data: { token: "{{ .Values.token }}", encoded: "{{ .Values.token | b64enc }}" },
});
const migrate: any = job(
  "migrate",
  { ...inApps, ...hook("pre-install,pre-upgrade") },
  { containers: [{ name: "main", image: "task:{{ .Values.tag }}" }] },
);
// The tests look at it after it has finished.
delete migrate.spec.ttlSecondsAfterFinished;
const widget = object("example.com/v1", "Widget", "w", { metadata: inApps });
const tenantRole = clusterRole(uniqueRbacName("reader", "team"));

async function writeStack(
  changes: { crdsName?: string; app?: object; values?: object; namespaces?: object },
  token: unknown,
): Promise<void> {
  const { crdsName = "crds", app, values, namespaces } = changes;
  await project.writeStack("site", {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    manifests: {
      [crdsName]: { objects: [crd("Widget"), configMap("note")], namespace: "apps" },
      guest: { objects: [configMap("guest")], namespace: "team" },
      early: { objects: [configMap("early")], namespace: "given" },
    },
    charts: {
      app: {
        chart: "./charts/app",
        namespace: "apps",
        dependsOn: [crdsName],
        values: { tag: "one", os: "linux", ...values, token },
        ...app,
      },
    },
    tenants: { team: { namespaces, charts: { rbac: { chart: "./charts/rbac" } } } },
  });
}

beforeAll(async () => {
  [cluster, project] = await Promise.all([startTestCluster({ kwok: true }), Project.create()]);
  const metadata = { labels: { os: "linux" }, annotations: { "kwok.x-k8s.io/node": "fake" } };
  await cluster.client.create(
    object("v1", "Node", "node", {
      metadata,
      status: { allocatable: { pods: "50" }, capacity: { pods: "50" } },
    }),
  );
  const app = deployment("app", { nodeSelector: { os: "{{ .Values.os }}" } });
  await writeChart(path.join(project.root, "charts/app"), [
    generated,
    settings,
    migrate,
    app,
    widget,
  ]);
  await writeChart(path.join(project.root, "charts/rbac"), [
    clusterRole("reader"),
    binding("ClusterRoleBinding", "reader", "reader"),
  ]);
});

afterAll(async () => {
  await Promise.all([project?.remove(), cluster?.stop()]);
});

test("up installs in order, returns when all is ready, and shows no secret", async () => {
  await writeStack({}, "");
  await project.pulumi("site", [
    "config",
    "set",
    "--secret",
    "--path",
    "scalebed:charts.app.values.token",
    TOKEN,
  ]);
  const { all } = await project.pulumi("site", ["up", "--yes", "--diff"]);

  const [app, task] = await Promise.all([deployment("app", {}, inApps), migrate].map(live));
  expect(app.status.availableReplicas).toBe(1);
  expect(task.status.completionTime <= app.metadata.creationTimestamp).toBe(true);
  expect(await live(widget)).toBeDefined();
  expect(await live(configMap("guest", { metadata: { namespace: "team" } }))).toBeDefined();
  expect((await live(settings)).data.token).toBe(TOKEN);

  const password = (await live(generated)).data.password;
  const state = await storedState(project, "site");
  for (const secret of [TOKEN, btoa(TOKEN), password, atob(password)])
    expect(all + state).not.toContain(secret);
});

test("a second up changes nothing, although the chart makes up a password", async () => {
  const before = (await live(generated)).data;
  await project.pulumi("site", [
    "up",
    "--yes",
    "--skip-preview",
    "--refresh",
    "--expect-no-changes",
  ]);
  expect((await live(generated)).data).toEqual(before);
});

test("an edit reruns a changed hook, keeps a renamed release's objects and a namespace given to a tenant, and explains a time-out", async () => {
  const note = configMap("note", { metadata: inApps });
  const uids = async () =>
    (await Promise.all([note, migrate].map(live))).map(({ metadata }) => metadata.uid);
  const [noteBefore, taskBefore] = await uids();
  const { config } = YAML.parse(
    await readFile(path.join(project.root, "stacks/Pulumi.site.yaml"), "utf8"),
  );
  const changes = {
    crdsName: "renamed",
    app: { timeout: "4s", dependsOn: ["renamed", "early"] },
    namespaces: { team: "team", given: "given" },
    values: { tag: "two", os: "plan9" },
  };
  const { token } = config["scalebed:charts"].app.values;
  const given = object("v1", "Namespace", "given");
  const givenBefore = (await live(given)).metadata.uid;
  await writeStack(changes, token);

  const { status, all } = await project.pulumi("site", ["up", "--yes", "--skip-preview"], {
    status: "any",
  });
  expect(status).not.toBe(0);
  expect(all).toContain("Gave up after 4s waiting for chart app: Deployment apps/app");
  expect(all).toMatch(
    /Pod apps\/app-\S+: is not scheduled: .*didn't match Pod's node affinity\/selector/,
  );
  const [noteAfter, taskAfter] = await uids();
  expect(noteAfter).toBe(noteBefore);
  expect(taskAfter).not.toBe(taskBefore);

  // Only an update that succeeds removes what the failed one left behind.
  await writeStack(
    { ...changes, app: { dependsOn: changes.app.dependsOn }, values: { tag: "two" } },
    token,
  );
  await project.scalebed(["up", "site"]);
  const { uid, deletionTimestamp } = (await live(given)).metadata;
  expect([uid, deletionTimestamp]).toEqual([givenBefore, undefined]);
});

test("Kubernetes removes a tenant chart's roles with its namespace, and down leaves only the CRD", async () => {
  expect(await live(tenantRole)).toBeDefined();
  await cluster.client.delete(refOf(object("v1", "Namespace", "team")));
  await expect.poll(() => live(tenantRole), patiently).toBeUndefined();
  await expect
    .poll(() => live({ ...tenantRole, kind: "ClusterRoleBinding" }), patiently)
    .toBeUndefined();

  await project.scalebed(["down", "site"]);
  expect(await live(object("v1", "Namespace", "apps"))).toBeUndefined();
  expect(await live(crd("Widget"))).toBeDefined();
});

test("releases that wait leave the engine free to create what they wait for", async () => {
  const namespace = "queue";
  const waiter = (name: string) => ({
    objects: [configMap(name)],
    namespace,
    waitFor: ["ConfigMap/late"],
    timeout: "30s",
  });
  await project.writeStack("queue", {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    manifests: {
      ...Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, waiter(name)])),
      first: { objects: [configMap("first")], namespace },
      second: { objects: [configMap("second")], namespace, dependsOn: ["first"] },
      late: { objects: [configMap("late")], namespace, dependsOn: ["second"] },
    },
  });
  // With one core, Pulumi would have four workers.
  await project.scalebed(["up", "queue"], { env: { GOMAXPROCS: "1" } });
  expect(await live(configMap("late", { metadata: { namespace } }))).toBeDefined();
});
