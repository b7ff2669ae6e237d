import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import YAML from "yaml";
import { Daemons } from "../../lib/host/daemons";
import { packageRoot } from "../../lib/host/folders";
import { isAlive } from "../../lib/host/process-identity";
import { KubeClient, refOf } from "../../lib/kube/client";
import { kueueChecks } from "../../components/kueue/health";
import { foreignKueue } from "../../components/kueue/live/survey";
import { waitForObjects } from "../../lib/kube/readiness";
import { conditionOf } from "../../lib/model/kube-object";
import { linkObjects } from "../../components/kueue/model/link";
import { CLUSTER_QUEUE } from "../../components/kueue/model/queues";
import { POD } from "../../lib/model/pod";
import { DEPLOYMENT } from "../../lib/model/workloads";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import {
  JOB,
  kueueKind,
  linkOf,
  phasesOf,
  podSpec,
  QUEUED,
  queuedDeployment,
  queuedJob,
  workerOf,
} from "../support/kueue";
import { Project } from "../support/project";
import { clientOf } from "../support/scaling";

const STACK = "multikueue";
const SOON = { timeout: 120_000, interval: 100 };

const example = YAML.parse(
  readFileSync(path.join(packageRoot(), "stacks", `Pulumi.${STACK}.yaml`), "utf8"),
).config;
const { worker1, worker2: plain } = example["scalebed:kueue"].workers;
const NOTE = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "note", namespace: "team" } };
const worker2 = { ...plain, manifests: { note: { objects: [NOTE] } } };

let project: Project;
let manager: KubeClient;
let one: KubeClient;
let two: KubeClient;

const configure = (kueue?: object) =>
  project.writeStack(STACK, {
    cluster: example["scalebed:cluster"],
    keda: example["scalebed:keda"],
    tenants: { team: {} },
    ...(kueue && { kueue }),
  });
const clusterFolder = (name: string) => path.join(project.home, "stacks", STACK, "clusters", name);
const kueueOf = (name: string) =>
  JSON.parse(readFileSync(new Daemons(clusterFolder(name)).recordFile("kueue"), "utf8"));
const running = async (client: KubeClient, app: string) =>
  Object.entries(await phasesOf(client, app)).flatMap(([name, phase]) =>
    phase === "Running" ? [name] : [],
  );
const activeWorkers = async () =>
  (await manager.list(kueueKind("MultiKueueCluster")))
    .filter((cluster) => conditionOf(cluster, "Active")?.status === "True")
    .map(({ metadata }) => metadata.name);

beforeAll(async () => {
  // Saving the state of three clusters after every step is much of the time, and no run is killed here.
  project = await Project.create({ PULUMI_SKIP_CHECKPOINTS: "true" });
  await configure({ workers: { worker1, worker2 } });
  await project.scalebed(["up", STACK]);
  manager = clientOf(project, STACK);
  one = workerOf(project, STACK, "worker1");
  two = workerOf(project, STACK, "worker2");
});
afterAll(() => project.remove());

describe("a manager and two workers on local, with real Kueue", () => {
  it("has every worker Active, and every queue, when up returns", async () => {
    expect(await activeWorkers()).toEqual(["worker1", "worker2"]);
    for (const client of [manager, one, two]) {
      const queues = await client.list(kueueKind("LocalQueue"));
      expect(
        queues.map((queue) => [queue.metadata.namespace, conditionOf(queue, "Active")?.status]),
      ).toEqual([
        ["default", "True"],
        ["team", "True"],
      ]);
    }
  });

  it("has a worker's manifests on that worker alone", async () => {
    const found = await Promise.all([manager, one, two].map((client) => client.get(refOf(NOTE))));
    expect(found.map(Boolean)).toEqual([false, false, true]);
  });

  it("gives the manager only the frameworks' rights on a worker", async () => {
    const link = new KubeClient(await linkOf(manager, "worker1"));
    await expect(link.list(JOB)).resolves.toEqual([]);
    await expect(link.list({ apiVersion: "v1", kind: "Secret" })).rejects.toThrow(
      /scalebed-multikueue.* cannot list/,
    );
    await expect(link.list(DEPLOYMENT)).rejects.toThrow(/cannot list/);
  });

  it("dispatches a Deployment's pods, scales it over both workers, and removes them everywhere", async () => {
    const web = { ...DEPLOYMENT, name: "web", namespace: "team" };
    const onWorkers = async () =>
      [...(await running(one, "web")), ...(await running(two, "web"))].sort();
    await manager.create(queuedDeployment("web", "team", 2));
    await expect.poll(onWorkers, SOON).toHaveLength(2);

    // One worker's quota takes only four.
    await manager.patch(web, { spec: { replicas: 6 } });
    await expect.poll(async () => (await manager.get<any>(web)).status.readyReplicas, SOON).toBe(6);
    expect(await onWorkers()).toEqual(await running(manager, "web"));
    for (const worker of [one, two])
      expect((await running(worker, "web")).length).toBeLessThanOrEqual(4);
    const copies = await manager.list<any>({ ...POD, labelSelector: "app=web" });
    expect(copies.filter(({ spec }) => spec.nodeName)).toEqual([]);

    await manager.patch(web, { spec: { replicas: 1 } });
    await expect.poll(onWorkers, SOON).toHaveLength(1);

    await manager.delete(web);
    const left = () => Promise.all([manager, one, two].map((client) => phasesOf(client, "web")));
    await expect.poll(left, SOON).toEqual([{}, {}, {}]);
  });

  it("runs a Job on a worker, and reports its end on the manager", async () => {
    await manager.create(queuedJob("once", "default"));
    const job = { ...JOB, name: "once", namespace: "default" };
    await expect
      .poll(async () => conditionOf((await manager.get(job))!, "Complete")?.status, SOON)
      .toBe("True");
    const [workload] = await manager.list<any>({ ...kueueKind("Workload"), namespace: "default" });
    expect(workload.status.clusterName).toMatch(/^worker[12]$/);
    expect(await manager.list({ ...POD, namespace: "default" })).toEqual([]);
    const copies = () => Promise.all([one, two].map((worker) => worker.get(job)));
    await expect.poll(copies, SOON).toEqual([undefined, undefined]);
    await manager.delete(job);
  });

  it.each([
    ["a pod", ["solo"]],
    ["a pod group", ["first", "second"]],
  ])("runs %s on one worker, and reports its end on the manager", async (_, names) => {
    const app = names.join("-");
    const isGroup = names.length > 1;
    const group = "kueue.x-k8s.io/pod-group";
    const labels = { ...QUEUED, app, ...(isGroup && { [`${group}-name`]: app }) };
    const annotations = isGroup ? { [`${group}-total-count`]: String(names.length) } : {};
    const spec = { ...podSpec(), restartPolicy: "Never" };
    const pods = names.map((name) => ({
      ...POD,
      metadata: { name, namespace: "default", labels, annotations },
      spec,
    }));
    for (const pod of pods) await manager.create(pod);
    await expect.poll(() => running(manager, app), SOON).toEqual(names);
    const onWorkers = await Promise.all([one, two].map((worker) => running(worker, app)));
    expect(onWorkers.toSorted()).toEqual([[], names]);

    const worker = onWorkers[0]!.length > 0 ? one : two;
    for (const pod of pods) {
      expect((await manager.get<any>(refOf(pod))).spec.schedulingGates).toContainEqual({
        name: "kueue.x-k8s.io/admission",
      });
      await worker.patch(refOf(pod), { status: { phase: "Succeeded" } }, "status");
    }
    await expect
      .poll(async () => Object.values(await phasesOf(manager, app)), SOON)
      .toEqual(names.map(() => "Succeeded"));
    for (const pod of pods) await manager.delete(refOf(pod));
  });

  it("wakes a worker's GPU pool from 0 for a GPU pod", async () => {
    const gpuNodes = { apiVersion: "v1", kind: "Node", labelSelector: "scalebed.dev/pool=gpu" };
    expect(await two.list(gpuNodes)).toEqual([]);
    const { outputs } = JSON.parse(
      readFileSync(path.join(project.home, "stacks", STACK, "hand-over.json"), "utf8"),
    );
    const { nodeSelector, tolerations } = outputs.kueue.workers.worker2.pools.gpu;
    await manager.create({
      ...POD,
      metadata: { name: "train", namespace: "default", labels: { ...QUEUED, app: "train" } },
      spec: { ...podSpec({ "nvidia.com/gpu": "2" }), nodeSelector, tolerations },
    });
    await expect.poll(() => running(manager, "train"), SOON).toEqual(["train"]);
    const [node] = await two.list(gpuNodes);
    expect(
      (await two.get<any>({ ...POD, name: "train", namespace: "default" })).spec.nodeName,
    ).toBe(node.metadata.name);
  });

  it("gives Kueue's reason when a worker is not Active", async () => {
    const [secret, cluster] = linkObjects(
      "closed",
      (await linkOf(manager, "worker1")).replace(/"token": ".*"/, '"token": "wrong"'),
    );
    for (const object of [secret, cluster]) await manager.create(object);
    const wait = () =>
      waitForObjects(manager, "it", [{ ...refOf(cluster), condition: "Active" }], 0).catch(
        (error) => error.message,
      );
    await expect
      .poll(wait, SOON)
      .toMatch(/MultiKueueCluster closed .*ClientConnectionFailed.*(Unauthorized|credentials)/);
    for (const object of [cluster, secret]) await manager.delete(refOf(object));
  });

  it("is a working Kueue of someone else's to another stack", async () => {
    expect(await foreignKueue(one, { project: "scalebed", stack: "other" })).toContain(
      "scalebed/multikueue",
    );
    expect(await foreignKueue(one, { project: "scalebed", stack: STACK })).toBeUndefined();
  });

  it("shows no drift after Kueue has written to its objects", async () => {
    await project.pulumi(STACK, ["preview", "--refresh", "--expect-no-changes", "--diff"]);
  });

  it("fails check for a worker whose queue is held, and for no other", async () => {
    const hold = (stopPolicy: string) => two.patch(CLUSTER_QUEUE, { spec: { stopPolicy } });
    const active = async () => conditionOf((await two.get(CLUSTER_QUEUE))!, "Active")?.status;
    await hold("Hold");
    await expect.poll(active, SOON).toBe("False");
    const { stdout } = await project.scalebed(["check", STACK], { status: 3 });
    expect(stdout).toMatch(/^ok +Kueue +.* its queues are Active/m);
    expect(stdout).toMatch(/^ok +worker worker1 +.* the manager reaches it/m);
    expect(stdout).toMatch(/^failed +worker worker2 +ClusterQueue scalebed /m);
    await hold("None");
  });
});

describe("a worker that was there before, and whose kubeconfig has an exec plugin", () => {
  let standing: TestCluster;
  beforeAll(async () => void (standing = await startTestCluster({ kwok: true })));
  afterAll(() => standing.stop());

  it("takes another's place, and leaves the rest alone", async () => {
    const { clusters, users, ...rest } = JSON.parse(standing.kubeconfig);
    const decoded = (key: string) => Buffer.from(users[0].user[key], "base64").toString();
    const status = {
      clientCertificateData: decoded("client-certificate-data"),
      clientKeyData: decoded("client-key-data"),
    };
    const apiVersion = "client.authentication.k8s.io/v1";
    const credential = await project.write(
      "credential.json",
      JSON.stringify({ apiVersion, kind: "ExecCredential", status }),
    );
    const exec = { apiVersion, command: "cat", args: [credential], interactiveMode: "Never" };
    await project.write(
      "standing.kubeconfig",
      JSON.stringify({ ...rest, clusters, users: [{ name: "test", user: { exec } }] }),
    );
    await standing.client.create({
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: "fake", annotations: { "kwok.x-k8s.io/node": "fake" } },
    });

    const before = {
      kueues: ["cluster", "worker-worker2"].map(kueueOf),
      link: await linkOf(manager, "worker2"),
    };
    const removed = kueueOf("worker-worker1");
    const cluster = { platform: "existing", kubeconfig: "standing.kubeconfig" };
    await configure({ workers: { worker2, old: { cluster, quota: { "example.com/dongle": 1 } } } });
    await project.scalebed(["up", STACK]);

    expect(await activeWorkers()).toEqual(["old", "worker2"]);
    const link = JSON.parse(await linkOf(manager, "old"));
    const { server, "certificate-authority-data": authority } = clusters[0].cluster;
    expect(link.clusters[0].cluster).toEqual({ server, "certificate-authority-data": authority });
    expect(link.users[0].user).toEqual({ token: expect.stringMatching(/^ey/) });
    expect({
      kueues: ["cluster", "worker-worker2"].map(kueueOf),
      link: await linkOf(manager, "worker2"),
    }).toEqual(before);
    expect(await running(two, "train")).toEqual(["train"]);
    expect(isAlive(removed)).toBe(false);
    expect(existsSync(clusterFolder("worker-worker1"))).toBe(false);
  });

  it("is left as it was by down, though it still runs the manager's pod", async () => {
    await manager.create({
      ...POD,
      metadata: { name: "left", namespace: "team", labels: { ...QUEUED, app: "left" } },
      spec: podSpec({ "example.com/dongle": "1" }),
    });
    await expect.poll(() => phasesOf(standing.client, "left"), SOON).toHaveProperty("left");
    const processes = ["cluster", "worker-worker2", "kueue-worker-old"].map(kueueOf);

    await project.scalebed(["down", STACK]);
    const kinds = [
      { apiVersion: "v1", kind: "Namespace" },
      { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
      { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" },
      { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" },
    ];
    for (const kind of kinds) {
      expect(await standing.client.list({ ...kind, labelSelector: "scalebed.dev/format" })).toEqual(
        [],
      );
    }
    expect(processes.filter(isAlive)).toEqual([]);
    expect(
      await kueueChecks({ kueue: { version: "", namespace: "", workers: {} } })[0]!.run(
        standing.client,
      ),
    ).toMatchObject([
      { status: "failed", message: expect.stringContaining("Kueue does not answer") },
    ]);
  });
});
