// The rules for objects, through the real engine, on a control plane that the stacks did not make.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { refOf } from "../../lib/kube/client";
import { HPA } from "../../lib/model/scalers";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { Project } from "../support/project";
import { eventually, gone, namespace } from "../support/shared-cluster";
import { podSpec, workload } from "../support/workloads";

let cluster: TestCluster;
let project: Project;

const object = (
  kind: string,
  name: string,
  inNamespace: string,
  rest: object = {},
  annotations?: object,
): any => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: inNamespace, annotations },
  ...rest,
});
const live = (declared: any) => cluster.client.get<any>(refOf(declared));
const uids = (objects: any[]) =>
  Promise.all(objects.map(async (each) => (await live(each))?.metadata.uid));

async function edit(declared: any, fieldManager: string, body: object, subresource = "") {
  await cluster.client.connection.text(
    "PATCH",
    (await cluster.client.pathOf(refOf(declared))) + subresource,
    {
      body,
      headers: { "content-type": "application/merge-patch+json" },
      query: { fieldManager },
    },
  );
}

function configure(stack: string, sections: object) {
  const existing = { platform: "existing", kubeconfig: cluster.kubeconfigFile };
  return project.writeStack(stack, { cluster: existing, keda: { mode: "none" }, ...sections });
}

const release = (objects: any[]) => ({ objects, waitFor: [] });

beforeAll(async () => {
  [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
});
afterAll(() => Promise.all([cluster?.stop(), project?.remove()]));

describe("a stack's ordinary edits", () => {
  const schema = {
    openAPIV3Schema: {
      type: "object",
      properties: {
        spec: {
          type: "object",
          properties: {
            parts: { type: "array", items: { type: "string" } },
            size: { type: "integer" },
          },
        },
      },
    },
  };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.test.example" },
    spec: {
      group: "test.example",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: ["v1beta1", "v1"].map((name) => ({
        name,
        served: true,
        storage: name === "v1",
        schema,
      })),
    },
  };
  const widget = (version: string) => ({
    ...object("Widget", "w", "app", { spec: { size: 1, parts: null } }),
    apiVersion: `test.example/${version}`,
  });
  const keep = { "helm.sh/resource-policy": "keep" };
  const claim = (storageClassName: string) =>
    object(
      "PersistentVolumeClaim",
      "data",
      "store",
      {
        spec: {
          storageClassName,
          accessModes: ["ReadWriteOnce"],
          resources: { requests: { storage: "1Gi" } },
        },
      },
      keep,
    );
  const deployment = (name: string, image: string, replicas?: number) =>
    workload("Deployment", name, { containers: [{ name: "main", image }] }, replicas, "app");
  const settings = (level: string) =>
    object("ConfigMap", "settings", "app", { data: { level, mode: "a" } });
  const service = (clusterIP?: string) =>
    object("Service", "web", "app", { spec: { clusterIP, ports: [{ port: 80 }] } });
  const dropped = object("ConfigMap", "dropped", "app");
  const hpa = {
    ...HPA,
    metadata: { name: "idle", namespace: "app" },
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "idle" },
      maxReplicas: 9,
    },
  };
  const account = object("ServiceAccount", "robot", "app");
  const token = object(
    "Secret",
    "robot",
    "app",
    { type: "kubernetes.io/service-account-token" },
    { "kubernetes.io/service-account.name": "robot" },
  );
  const limits = object("LimitRange", "defaults", "app", {
    spec: { limits: [{ type: "Container", defaultRequest: { cpu: "70m" } }] },
  });
  const pod = object("Pod", "solo", "app", { spec: podSpec({}, { serviceAccountName: "robot" }) });
  const steady = [pod, token, account, limits, hpa];

  const second = (storageClass = "slow", web = service("None")) => {
    const recreated = deployment("rolling", "a", 1);
    recreated.spec.strategy = { type: "Recreate" };
    const objects = [
      widget("v1"),
      settings("debug"),
      deployment("scaled", "b", 1),
      deployment("idle", "a"),
      recreated,
      web,
      ...steady,
    ];
    return configure("edits", {
      tenants: { renamed: { namespaces: { main: "app" } } },
      manifests: {
        crds: release([crd]),
        moved: { ...release(objects), dependsOn: "crds" },
        store: release([claim(storageClass)]),
      },
    });
  };
  const staying = [
    widget("v1"),
    settings(""),
    ...["scaled", "idle", "rolling"].map((name) => deployment(name, "")),
    claim(""),
    namespace("app"),
    ...steady,
  ];

  test("creates objects in Helm's order, and without their empty keys", async () => {
    const objects = [
      widget("v1beta1"),
      settings("info"),
      deployment("scaled", "a", 1),
      deployment("idle", "a", 4),
      deployment("rolling", "a", 1),
      service(),
      dropped,
      ...steady,
    ];
    await configure("edits", {
      tenants: { app: {} },
      manifests: {
        crds: release([crd]),
        first: { ...release(objects), dependsOn: "crds" },
        store: release([claim("slow")]),
      },
    });
    await project.scalebed(["up", "edits"]);

    expect((await live(pod)).spec.containers[0].resources.requests).toEqual({ cpu: "70m" });
    expect((await live(token)).data.token).toBeDefined();
    expect((await live(widget("v1"))).spec).toEqual({ size: 1 });
  });

  test("keeps every object through renames and a new API version, and controllers' fields too", async () => {
    await edit(deployment("scaled", ""), "keda", { spec: { replicas: 3 } }, "/scale");
    await edit(settings(""), "kubectl-edit", { data: { mode: "by hand" } });
    const [before, [oldService]] = await Promise.all([uids(staying), uids([service()])]);
    await second();

    const preview = JSON.parse(
      (await project.scalebed(["up", "edits", "--preview", "--json"])).stdout,
    );
    const { stderr } = await project.scalebed(["up", "edits"]);

    const losses = preview.steps.filter(
      ({ op, urn }: any) => urn.includes("kubernetes:") && ["delete", "replace"].includes(op),
    );
    expect(losses.map(({ op, urn }: any) => `${op} ${urn.split(":").at(-1)}`).sort()).toEqual([
      "delete app/dropped",
      "replace app/web",
    ]);
    expect(stderr.match(/(Deleting|Replacing) [^,\n]*/g)?.sort()).toEqual([
      "Deleting ConfigMap app/dropped",
      "Replacing Service app/web",
    ]);
    expect(await uids(staying)).toEqual(before);
    expect(await live(dropped)).toBeUndefined();
    expect((await live(service())).metadata.uid).not.toBe(oldService);
    expect((await live(settings(""))).data).toEqual({ level: "debug", mode: "a" });
    expect((await live(deployment("scaled", ""))).spec).toMatchObject({
      replicas: 3,
      template: { spec: { containers: [{ image: "b" }] } },
    });
    expect((await live(deployment("idle", ""))).spec.replicas).toBe(4);
    expect((await live(deployment("rolling", ""))).spec.strategy).toEqual({ type: "Recreate" });
    await project.pulumi("edits", ["preview", "--expect-no-changes"]);
  });

  test("refuses to replace a bound claim, before any other change", async () => {
    const volume = {
      storageClassName: "slow",
      accessModes: ["ReadWriteOnce"],
      capacity: { storage: "1Gi" },
      hostPath: { path: "/data" },
      claimRef: { name: "data", namespace: "store" },
    };
    await cluster.client.create({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "disk" },
      spec: volume,
    });
    await eventually("the claim to be bound", async () => (await live(claim(""))).spec.volumeName);
    const before = await uids([claim(""), service()]);
    await second("fast", service());

    const { stderr } = await project.scalebed(["up", "edits"], { status: 2 });

    expect(stderr).toMatch(
      /PersistentVolumeClaim store\/data would have to be replaced.* the data in its volume disk/,
    );
    expect(stderr).toContain("--allow-replace");
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(await uids([claim(""), service()])).toEqual(before);
  });

  test("replaces it when allowed, and creates again what was deleted by hand", async () => {
    await cluster.client.delete(refOf(settings("")));
    await second("fast");
    await project.scalebed(["up", "edits", "--allow-replace"]);
    expect((await live(claim(""))).spec.storageClassName).toBe("fast");
    expect((await live(settings(""))).data.level).toBe("debug");
  });

  test("down leaves what is marked to be kept, with its namespace, and what is somebody else's by now", async () => {
    await cluster.client.delete(refOf(pod));
    await cluster.client.delete(refOf(namespace("app")));
    await gone(cluster.client, refOf(namespace("app")));
    const theirs = [
      await cluster.client.create(namespace("app")),
      await cluster.client.create(settings("theirs")),
    ];

    const refused = await project.scalebed(["up", "edits"], { status: 2 });
    const { stderr } = await project.scalebed(["down", "edits"]);

    expect(refused.stderr).toMatch(/app(\/settings)?.* (belongs to|from) someone/);
    expect(stderr).toContain("Left Namespace app in place, because it now belongs to someone");
    expect(stderr).toContain("Left CustomResourceDefinition widgets.test.example in place");
    expect(await Promise.all(theirs.map(live))).toEqual(theirs);
    expect((await live(claim(""))).metadata.deletionTimestamp).toBeUndefined();
    expect((await live(namespace("store"))).metadata.deletionTimestamp).toBeUndefined();
  });
});

test("a stack of the same name from another home is refused, unless it takes over", async () => {
  await configure("twin", { tenants: { twin: {} } });
  await project.scalebed(["up", "twin", "--pr", "12"]);
  const before = await uids([namespace("twin-pr-12")]);
  const env = { SCALEBED_HOME: `${project.root}/another-home` };

  const { stderr } = await project.scalebed(["run", "twin", "--pr", "12", "--", "true"], {
    env,
    status: 1,
  });
  expect(stderr).toContain("--take-over");
  await project.scalebed(["up", "twin", "--pr", "12", "--take-over"], { env });
  await project.scalebed(["up", "twin", "--pr", "12", "--take-over"]);
  await project.scalebed(["down", "twin", "--pr", "12"], { env });

  expect(await uids([namespace("twin-pr-12")])).toEqual(before);
  expect((await live(namespace("twin-pr-12"))).metadata.deletionTimestamp).toBeUndefined();
});

test("an ObjectSet in a program of one's own neither adopts nor deletes somebody else's namespace", async () => {
  const theirs = await cluster.client.create(
    namespace("billing", { labels: { "app.kubernetes.io/managed-by": "finance" } }),
  );
  await configure("own", {});
  const program = await project.write(
    "program/index.js",
    `const { ExistingCluster, ObjectSet } = require("scalebed");
     module.exports = async () => {
       const plan = await ExistingCluster.plan("cluster", { kubeconfig: ${JSON.stringify(cluster.kubeconfigFile)} });
       const cluster = new ExistingCluster("cluster", { plan });
       new ObjectSet("mine", { cluster, objects: [${JSON.stringify(namespace("billing"))}] });
     };`,
  );
  try {
    const { stderr } = await project.scalebed(["up", "own"], { status: 1 });
    expect(stderr).toContain("Namespace billing already exists, and belongs to finance.");
    await project.scalebed(["down", "own"]);
    expect(await live(theirs)).toEqual(theirs);
  } finally {
    await project.write(
      program.slice(project.root.length),
      'module.exports = require("scalebed/program");\n',
    );
  }
});

test("what a suite left goes while the tenant's controller is still there", async () => {
  const controller = workload("Deployment", "controller", podSpec(), 0, "suite");
  await project.write("chart/Chart.yaml", "apiVersion: v2\nname: controller\nversion: 1.0.0\n");
  await project.write("chart/templates/all.yaml", JSON.stringify(controller));
  await configure("suite", {
    tenants: { suite: { charts: { controller: { chart: "./chart" } } } },
  });
  await project.scalebed(["up", "suite"]);
  const left = object("ConfigMap", "left", "suite");
  left.metadata.finalizers = ["test.example/clean-up"];
  await cluster.client.create(left);

  const down = project.scalebed(["down", "suite"]);
  await eventually("its deletion", async () => (await live(left)).metadata.deletionTimestamp);
  const stillThere = await live(controller);
  await cluster.client.patch(refOf(left), { metadata: { finalizers: null } });
  await down;

  expect(stillThere).toBeDefined();
  expect(await live(namespace("suite"))).toBeUndefined();
});

test("a cluster that a pull request uses is replaced only when allowed, and that stack still goes down", async () => {
  const base = (featureGates: object) =>
    project.writeStack("base", {
      cluster: { platform: "local", featureGates },
      keda: { mode: "none" },
    });
  await base({});
  await configure("guest", {
    cluster: { platform: "existing", stack: "base" },
    tenants: { guest: {} },
  });
  await project.scalebed(["up", "base"]);
  await project.scalebed(["up", "guest", "--pr", "3"]);
  await configure("base", {});
  const moved = await project.scalebed(["up", "base"], { status: 2 });
  await base({ InPlacePodVerticalScaling: true });

  const refused = await project.scalebed(["up", "base"], { status: 2 });
  const forced = await project.scalebed(["up", "base", "--allow-replace"]);

  expect(moved.stderr).toMatch(/cluster.platform.*scalebed\/guest-pr-3/);
  expect(refused.stderr).toMatch(/featureGates.*scalebed\/guest-pr-3/);
  expect(forced.stderr).toMatch(/warning: The cluster \S+ has to be replaced/);
  await project.scalebed(["down", "guest", "--pr", "3"]);
});
