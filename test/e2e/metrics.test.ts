import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { refOf, type KubeClient } from "../../lib/kube/client";
import { conditionOf } from "../../lib/model/kube-object";
import { POD } from "../../lib/model/pod";
import { parseMilli } from "../../lib/model/quantity";
import { HPA, SCALED_OBJECT } from "../../lib/model/scalers";
import { Project } from "../support/project";
import { clientOf, crash, processesOf } from "../support/scaling";
import { podSpec, workload } from "../support/workloads";

const STACK = "metered";
const namespace = "default";
const POD_RULES = [
  { match: { argsContain: "netexec" }, runsFor: "forever" },
  { match: { argsContain: "test-webserver" }, exitCode: 2 },
  { match: { argsContain: "entrypoint-tester" }, runsFor: "0s" },
  { match: { image: "vllm/*", labels: { app: "model" }, namespace }, startsAfter: "1h" },
  { match: { image: "vllm/*" }, metrics: 'from_rule{text="{{ \\"x\\" }}"} 3', memory: "2Gi" },
];

let project: Project;
let client: KubeClient;
let prometheusUrl: string;

const soon = <T>(check: () => Promise<T>, timeout = 30_000) =>
  vi.waitFor(check, { timeout, interval: 100 });

const own = (settings: Record<string, string | null>) =>
  Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [`scalebed.dev/${key}`, value]),
  );

const podNamed = async (name: string): Promise<any> => client.get({ ...POD, namespace, name });
const isReady = (pod: any) => conditionOf(pod, "Ready")?.status === "True";
const annotate = (name: string, settings: Record<string, string | null>, kind = "Pod") =>
  client.patch({ ...POD, kind, namespace, name }, { metadata: { annotations: own(settings) } });

function bareSpec({ restartPolicy = "Never", ...container }: any = {}) {
  const containers = [{ name: "main", image: "none", ...container }];
  return { containers, restartPolicy, initContainers: [{ name: "first", image: "none" }] };
}

function startPod(name: string, settings: Record<string, string>, container = {}, metadata = {}) {
  const all = { name, namespace, annotations: own(settings), ...metadata };
  return client.create({ ...POD, metadata: all, spec: bareSpec(container) });
}

const expectPod = (name: string, status: object) =>
  soon(async () => expect((await podNamed(name)).status).toMatchObject(status));

const ended = (phase: string, exitCode: number) => ({
  phase,
  containerStatuses: [{ ready: false, state: { terminated: { exitCode } } }],
});

async function complaintsOn(name: string): Promise<string[]> {
  const fieldSelector = `involvedObject.name=${name},reason=InvalidAnnotation`;
  const events = await client.list<any>({ ...POD, kind: "Event", namespace, fieldSelector });
  return events.map(({ message }) => message);
}

const cluster = { platform: "local", podRules: POD_RULES, pools: { cpu: { min: 1, max: 1 } } };

/** The value of each series, by its labels. */
async function query(expression: string): Promise<{ metric: any; value: number }[]> {
  const answer = await fetch(
    `${prometheusUrl}/api/v1/query?query=${encodeURIComponent(expression)}`,
  );
  const { data } = (await answer.json()) as any;
  return data.result.map(({ metric, value }: any) => ({ metric, value: Number(value[1]) }));
}

async function scaled(
  name: string,
  trigger: object,
  settings: Record<string, string>,
  replicas: number,
) {
  const deployment = workload("Deployment", name, podSpec({ cpu: "200m" }), replicas);
  deployment.spec.template.metadata.annotations = own(settings);
  await client.create(deployment);
  const spec = {
    scaleTargetRef: { name },
    minReplicaCount: replicas,
    maxReplicaCount: 3,
    pollingInterval: 1,
    triggers: [trigger],
  };
  await client.create({ ...SCALED_OBJECT, metadata: { name, namespace }, spec });
  return async () => (await client.get<any>(refOf(deployment))).spec.replicas;
}

beforeAll(async () => {
  project = await Project.create();
  await project.writeStack(STACK, { cluster, metrics: { server: true, prometheus: true } });
  await project.scalebed(["up", STACK]);
  client = await clientOf(project, STACK);
  const script = 'printf %s "$SCALEBED_PROMETHEUS_URL"';
  prometheusUrl = (await project.inShell(STACK, ["sh", "-c", script])).stdout;
});
afterAll(() => project.remove());

describe.concurrent("pods and metrics on local", () => {
  it("scale a Deployment by a cpu trigger", async () => {
    const trigger = { type: "cpu", metricType: "Utilization", metadata: { value: "50" } };
    const replicas = await scaled("busy", trigger, { cpu: "400m", memory: "1Gi" }, 1);
    await soon(async () => expect(await replicas()).toBe(3), 90_000);
    const podMetrics = { apiVersion: "metrics.k8s.io/v1beta1", kind: "PodMetrics", namespace };
    const [{ containers }] = await client.list<any>({ ...podMetrics, labelSelector: "app=busy" });
    expect(parseMilli(containers[0].usage.cpu)! / 400).toBeCloseTo(1, 0);
    expect(containers[0].usage.memory).toBe("1Gi");
  });

  it("scale one from zero by a query of a Service's series, with TLS and without", async () => {
    const published = {
      ...POD,
      kind: "ConfigMap",
      namespace: "scalebed-system",
      name: "prometheus",
    };
    const metadata = { name: "queue", namespace };
    const { data } = await client.get<any>(published);
    // KEDA reads the authority only if the trigger also has credentials.
    const stringData = { ca: data["ca.crt"], bearerToken: "unused" };
    await client.create({ ...POD, kind: "Secret", metadata, stringData });
    const secretTargetRef = ["ca", "bearerToken"].map((key) => ({
      parameter: key,
      name: "queue",
      key,
    }));
    await client.create({
      ...SCALED_OBJECT,
      kind: "TriggerAuthentication",
      metadata,
      spec: { secretTargetRef },
    });
    await client.create({ ...POD, kind: "Service", metadata, spec: { ports: [{ port: 80 }] } });
    const asking = (serverAddress: string) => ({
      type: "prometheus",
      metadata: {
        serverAddress,
        query: 'sum(waiting{service="queue"})',
        threshold: "5",
        authModes: "bearer",
      },
      authenticationRef: { name: "queue" },
    });
    const plain = await scaled(
      "plain",
      asking("http://prometheus.scalebed-system.svc:9090"),
      {},
      0,
    );
    const secure = await scaled(
      "secure",
      asking("https://prometheus.scalebed-system.svc:9091"),
      {},
      0,
    );

    await annotate("queue", { metrics: "waiting seven" }, "Service");
    await soon(async () =>
      expect(await complaintsOn("queue")).toEqual([expect.stringContaining('got "waiting seven"')]),
    );
    expect([await plain(), await secure()]).toEqual([0, 0]);
    await annotate("queue", { metrics: 'waiting{model="a"} 7' }, "Service");
    await soon(async () => expect([await plain(), await secure()]).toEqual([2, 2]), 60_000);
    const ofKeda = 'keda_scaler_metrics_value{scaledObject="secure"}';
    await soon(async () => expect(await query(ofKeda)).toMatchObject([{ value: 7 }]));
  });

  it("include those of a process whose pod asks to be scraped", async () => {
    const labelSelector = "app.kubernetes.io/name=prometheus";
    const [pod] = await client.list({ ...POD, namespace: "scalebed-system", labelSelector });
    const annotations = { "prometheus.io/scrape": "true", "prometheus.io/port": "9090" };
    await client.patch(refOf(pod), { metadata: { annotations } });
    const itself = 'prometheus_build_info{job="kubernetes-pods",namespace="scalebed-system"}';
    await soon(async () => expect(await query(itself)).toHaveLength(1));
  });

  it("have a pod's series and usage from its rule, until the pod is gone", async () => {
    await startPod("ruled", {}, { image: "vllm/x" });
    const series = 'from_rule{pod="ruled"}';
    const metric = { namespace, text: '{{ "x" }}' };
    await soon(async () => expect(await query(series)).toMatchObject([{ metric, value: 3 }]));
    const memory = 'pod_memory_working_set_bytes{pod="ruled"}';
    await soon(async () => expect(await query(memory)).toMatchObject([{ value: 2 ** 31 }]));
    await client.delete({ ...POD, namespace, name: "ruled" });
    await soon(async () => expect(await query(series)).toEqual([]));
  });

  it("starts, runs and ends as its annotations say, and never early", async () => {
    const began = Date.now();
    await startPod("timed", { "starts-after": "2s", "runs-for": "1s500ms", "exit-code": "3" });
    await expectPod("timed", { phase: "Running", podIP: expect.any(String) });
    await soon(async () => expect(isReady(await podNamed("timed"))).toBe(true));
    expect(Date.now() - began).toBeGreaterThan(2000);
    await expectPod("timed", ended("Failed", 3));
    expect(Date.now() - began).toBeGreaterThan(3500);
  });

  it("follows annotations that change while it runs", async () => {
    await startPod("changed", { "starts-after": "1h" });
    await expectPod("changed", { phase: "Running", containerStatuses: [{ ready: false }] });
    await annotate("changed", { "starts-after": null, "runs-for": "4s" });
    await expectPod("changed", { containerStatuses: [{ ready: true }] });
    await annotate("changed", { "runs-for": null });
    await sleep(6000);
    expect((await podNamed("changed")).status.phase).toBe("Running");
    await annotate("changed", { "runs-for": "0s" });
    await expectPod("changed", ended("Succeeded", 0));
  });

  it("is restarted if its policy says so", async () => {
    await startPod(
      "crashing",
      { "runs-for": "0s", "exit-code": "1" },
      { restartPolicy: "OnFailure" },
    );
    const state = { waiting: { reason: "CrashLoopBackOff" } };
    const lastState = { terminated: { exitCode: 1 } };
    await expectPod("crashing", {
      phase: "Running",
      containerStatuses: [{ restartCount: 1, state, lastState }],
    });
  });

  it.each([
    ["netexec", "Succeeded", 0],
    ["test-webserver", "Failed", 2],
  ])(
    "runs %s by its rule until it is deleted, and a finalizer sees it %s",
    async (name, phase, code) => {
      await startPod(name, {}, { args: [name] }, { finalizers: ["example.com/hold"] });
      await expectPod(name, { phase: "Running" });
      await client.delete({ ...POD, namespace, name });
      await expectPod(name, ended(phase, code));
      await client.patch({ ...POD, namespace, name }, { metadata: { finalizers: [] } });
      await soon(async () => expect(await podNamed(name)).toBeUndefined());
    },
  );

  it("ends a Job at once, as ever, unless a rule keeps it running", async () => {
    const job = { apiVersion: "batch/v1", kind: "Job", namespace };
    const statusOf = async (name: string) => (await client.get<any>({ ...job, name })).status;
    for (const name of ["netexec", "other"]) {
      const spec = { template: { spec: bareSpec({ args: [name] }) } };
      await client.create({
        apiVersion: "batch/v1",
        kind: "Job",
        metadata: { name, namespace },
        spec,
      });
    }
    await soon(async () => expect((await statusOf("other")).succeeded).toBe(1));
    await sleep(2000);
    await soon(async () =>
      expect(await statusOf("netexec")).toMatchObject({ active: 1, ready: 1 }),
    );
  });

  it("takes the first rule that matches, and its own annotations over that", async () => {
    const [image, labels] = ["vllm/vllm-openai:v1", { app: "model" }];
    await startPod("fast", {}, { command: ["/agnhost", "entrypoint-tester"], image }, { labels });
    await startPod("loading", {}, { image }, { labels });
    await startPod("loaded", { "starts-after": "0s" }, { image }, { labels });
    await startPod("plain", {}, { image: "not-vllm/x" }, { labels });
    await expectPod("fast", ended("Succeeded", 0));
    for (const name of ["loaded", "plain"])
      await expectPod(name, { containerStatuses: [{ ready: true }] });
    await expectPod("loading", { phase: "Running", containerStatuses: [{ ready: false }] });
    expect((await podNamed("plain")).metadata.annotations).toBeUndefined();
    await client.patch(
      { ...POD, namespace, name: "loading" },
      { metadata: { labels: { app: null } } },
    );
    await expectPod("loading", { containerStatuses: [{ ready: true }] });
  });

  it("gets an event for each malformed value, which is then ignored", async () => {
    await startPod("typo", {
      "starts-after": "45",
      "exit-code": "",
      metrics: "up 1\nup{a=b} 2",
      cpu: "1",
    });
    await expectPod("typo", { containerStatuses: [{ ready: true }] });
    const [first, ...more] = await complaintsOn("typo");
    expect(more).toEqual([]);
    expect(first).toContain(
      'scalebed.dev/starts-after is ignored: got "45", but it must be a duration',
    );
    expect(first).toMatch(/exit-code is ignored.*metrics is ignored/);
    await annotate("typo", { cpu: "lots", "runs-for": "0s" });
    await expectPod("typo", ended("Succeeded", 0));
    expect(await complaintsOn("typo")).toContainEqual(
      expect.stringMatching(/^scalebed.dev\/cpu is ignored: got "lots"[^:]*$/),
    );
  });
});

describe("a change to the stack", () => {
  const findings = async (status: number) => {
    const { stdout } = await project.scalebed(["check", STACK, "--json"], { status });
    return Object.fromEntries(JSON.parse(stdout).findings.map((each: any) => [each.subject, each]));
  };

  it("is checked, restarts Prometheus, and keeps the cluster", async () => {
    const before = await processesOf(project, STACK);
    await crash([before.prometheus]);
    expect(await findings(3)).toMatchObject({
      "metrics-server": { status: "ok" },
      Prometheus: { status: "failed", message: expect.stringContaining("prometheus exited") },
    });

    const spec = {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "none" },
      maxReplicas: 2,
    };
    await project.write("hpa.yaml", JSON.stringify({ ...HPA, metadata: { name: "idle" }, spec }));
    const manifests = { hpa: { source: "./hpa.yaml", namespace: "idle" } };
    const podRules = [{ match: { image: "not-vllm/*" }, runsFor: "0s" }];
    await project.writeStack(STACK, {
      cluster: { ...cluster, podRules },
      metrics: { prometheus: true },
      manifests,
    });
    expect((await project.scalebed(["up", STACK])).all).toMatch(
      /idle cannot scale.*metrics\.server/,
    );
    // Well before the earlier kwok's Leases would have expired.
    await soon(async () => expect((await podNamed("plain")).status.phase).toBe("Succeeded"), 8000);
    const after = await processesOf(project, STACK);
    expect(after["kube-apiserver"]).toEqual(before["kube-apiserver"]);
    expect(after).not.toHaveProperty("metrics-server");
    expect(await findings(0)).toMatchObject({
      Prometheus: { status: "ok" },
      HPAs: {
        status: "warning",
        message: expect.stringMatching(/keda-hpa-busy.* cannot.*metrics\.server/),
      },
    });
  });
});
