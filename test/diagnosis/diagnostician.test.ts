// A real API server and scheduler. Pods execute nowhere here, so a small server gives their logs.
import { LENSES } from "../support/history";
import { lens } from "../../components/keda/findings";
import { ownerLabels } from "../../components/core/model/marks";
import { once } from "node:events";
import { appendFile, readFile } from "node:fs/promises";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { Daemons } from "../../lib/host/daemons";
import { Diagnostician } from "../../diagnosis";
import { DiagnosisFolder } from "../../diagnosis/folder";
import type { Site } from "../../diagnosis/investigation";
import { refOf } from "../../lib/kube/client";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { filesIn, occurrences } from "../support/diagnosis";
import { crash } from "../support/scaling";

const IN_LOGS = ["secret", "deleted", "env", "flag", "trigger", "header", "url", "stack"];

let cluster: TestCluster;
let kubelet: https.Server;
let outputs = 0;
const asked: string[] = [];

const create = (apiVersion: string, kind: string, name: string, rest: any = {}) =>
  cluster.client.create<any>({
    apiVersion,
    kind,
    ...rest,
    metadata: { name, namespace: "ours", ...rest.metadata },
  });

async function runPod(namespace: string, name: string, container: object = {}, annotations = {}) {
  const containers = [{ name: "main", image: "none", ...container }];
  const pod = await create("v1", "Pod", name, {
    metadata: { namespace, annotations },
    spec: { nodeName: "node", containers },
  });
  const main = { name: "main", image: "none", imageID: "", ready: true, restartCount: 1 };
  const states = { state: { running: {} }, lastState: { terminated: { exitCode: 1 } } };
  const status = {
    phase: "Running",
    conditions: [{ type: "Ready", status: "True" }],
    containerStatuses: [{ ...main, ...states }],
  };
  await cluster.client.patch(refOf(pod), { status }, "status");
}

async function define(kind: string, scope: string, metadata = {}, apiVersion = "example.com/v1") {
  const [group, name] = apiVersion.split("/");
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  const versions = [{ name, served: true, storage: true, schema }];
  await create("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${group}`, {
    metadata: { ...metadata, namespace: undefined },
    spec: { group, scope, names: { kind, plural }, versions },
  });
  await vi.waitUntil(() => cluster.client.resourceFor({ apiVersion, kind }), { timeout: 30_000 });
}

function diagnostician(site: Partial<Site> = {}) {
  const whole = { name: "cluster", kubeconfig: cluster.kubeconfig, scope: {}, pools: {} };
  const sites = [{ ...whole, processes: [{ folder: cluster.folder }], ...site }];
  return new Diagnostician({
    stack: "ci",
    setting: [],
    sites,
    lenses: LENSES,
    secrets: ["PLANTED-stack"],
  });
}

async function write(by: Diagnostician, signal?: AbortSignal) {
  const folder = await DiagnosisFolder.choose("ci", path.join(cluster.folder, `out-${outputs++}`));
  return { ...(await by.write(folder, { by: "run", signal })), text: filesIn(folder.root) };
}

beforeAll(async () => {
  cluster = await startTestCluster();
  const [cert, key] = await Promise.all(
    ["crt", "key"].map((type) => readFile(path.join(cluster.folder, "pki", `server.${type}`))),
  );
  kubelet = https.createServer({ cert, key }, ({ url = "" }, response) => {
    asked.push(url);
    if (url.includes("/mute/")) response.writeHead(500).end("the disk is gone");
    else if (url.includes("/leaving/") && url.includes("follow=true")) {
      response.write(`${"an early line\n".repeat(60_000)}${plantedLine()}`);
      setTimeout(() => response.end("shutting down\n"), 200);
    } else if (url.includes("/keda-operator/"))
      response.end('{"namespace": "ours"} scaled\n{"namespace": "theirs"} scaled\n');
    else
      response.end(`log of ${url.split("?")[0]}\n${url.includes("/ours/") ? plantedLine() : ""}`);
  });
  await once(kubelet.listen(0, "127.0.0.1"), "listening");
  const clusterWide = { metadata: { namespace: undefined } };
  await create("v1", "Node", "node", {
    ...clusterWide,
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
      conditions: [{ type: "Ready", status: "True" }],
    },
  });
  await define("ScaledObject", "Namespaced", {}, "keda.sh/v1alpha1");
  for (const namespace of ["ours", "theirs", "keda"]) {
    await create("v1", "Namespace", namespace, clusterWide);
    await create("v1", "ServiceAccount", "default", { metadata: { namespace } }).catch(() => {});
  }
  await runPod("theirs", "theirs-app");
  await runPod("keda", "keda-operator");
  await runPod("keda", "theirs-neighbour");
  await runPod("ours", "mute");
});

afterAll(async () => {
  kubelet.close().closeAllConnections();
  await cluster.stop();
});

function plantedLine() {
  const key = JSON.parse(cluster.kubeconfig).users[0].user["client-key-data"];
  return `${IN_LOGS.map((name) => `PLANTED-${name}`).join(" ")} ${key} and so on\n`;
}

it("records what a suite has cleaned up, and writes no planted secret anywhere", async () => {
  const recorder = diagnostician();
  await recorder.record();
  const secret = (name: string) =>
    create("v1", "Secret", `holds-${name}`, { stringData: { value: `PLANTED-${name}` } });
  await secret("secret");
  await cluster.client.delete(refOf(await secret("deleted")));
  const env = [
    { name: "HF_TOKEN", value: "PLANTED-env" },
    { name: "INNOCENT", value: "PLANTED-literal" },
  ];
  const copy = JSON.stringify({ env });
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": copy, original: copy };
  await runPod("ours", "app", { env, args: ["--api-key", "PLANTED-flag"] }, annotations);
  const metadata = {
    queryKey: "PLANTED-trigger",
    customHeaders: "X-Org=PLANTED-header",
    host: "amqp://guest:PLANTED-url@rabbit",
    queueName: "orders",
  };
  const spec = { scaleTargetRef: { name: "app" }, triggers: [{ type: "rabbitmq", metadata }] };
  await create("keda.sh/v1alpha1", "ScaledObject", "app", { spec });
  const involvedObject = { kind: "ScaledObject", namespace: "ours", name: "app" };
  await create("v1", "Event", "told", { involvedObject, type: "Warning", message: plantedLine() });
  await appendFile(new Daemons(cluster.folder).logFile("etcd"), plantedLine());

  const containers = [{ name: "main", image: "none", env }];
  const stuck = await create("v1", "Pod", "stuck", { spec: { containers } });
  await expect
    .poll(async () => (await cluster.client.get<any>(refOf(stuck))).status.conditions, {
      timeout: 30_000,
    })
    .toBeDefined();
  await create("v1", "Event", "refused", {
    involvedObject: { kind: "Pod", ...stuck.metadata },
    reason: "NotTriggerScaleUp",
    message: "pod didn't trigger scale-up: 1 max node group size reached",
  });
  await cluster.client.delete(refOf(stuck));
  // A moment for the watches to catch up.
  await new Promise((resolve) => setTimeout(resolve, 500));

  const { text, findings, recorded, notCollected } = await write(recorder);
  expect(occurrences(text, /PLANTED|UExBTlRF|LS0tLS1CRUdJT/)).toEqual([]);
  const masked = `${"[secret] ".repeat(IN_LOGS.length)}[secret]`;
  for (const file of ["events.txt", "logs/processes/etcd.log", "logs/pods/ours/app/main.log"])
    expect(text[`clusters/cluster/${file}`]).toContain(masked);
  expect(text["timeline.html"]).toContain(masked);
  expect(text["clusters/cluster/objects/ScaledObject.yaml"]).toContain("queueName: orders");
  expect(text["clusters/cluster/objects/Pod.yaml"]).toContain("name: INNOCENT");
  expect(text["clusters/cluster/logs/pods/theirs/theirs-app/main.previous.log"]).toContain(
    "log of",
  );

  expect(recorded).toBe(true);
  expect(findings[0]).toMatchObject({ code: "pool-at-max" });
  expect(text["clusters/cluster/pending-pods.txt"]).toMatch(/ours\/stuck.*and then deleted/);
  expect(text["clusters/cluster/objects/deleted/Pod.yaml"]).toContain("name: stuck");
  expect(notCollected).toEqual([
    { what: "Logs of ours/mute", why: expect.stringContaining("500") },
  ]);
});

const removeAtOnce = (name: string) =>
  cluster.client.connection.text("DELETE", `/api/v1/namespaces/ours/pods/${name}`, {
    body: { gracePeriodSeconds: 0 },
  });

it("keeps the end of the logs of pods that were deleted, also after they had finished", async () => {
  const recorder = diagnostician();
  await recorder.record();
  const pod = (name: string) => ({ apiVersion: "v1", kind: "Pod", namespace: "ours", name });
  const read = async (name: string, change: () => Promise<unknown>) => {
    const from = asked.length;
    await change();
    await vi.waitUntil(() => asked.slice(from).filter((url) => url.includes(name)).length === 2, {
      timeout: 30_000,
    });
  };
  for (let round = 0; round < 2; round++) {
    await runPod("ours", "leaving");
    await read("leaving", () => cluster.client.delete(pod("leaving")));
    await removeAtOnce("leaving");
  }
  for (const name of ["finished", "stays"]) {
    await runPod("ours", name);
    await read(name, () =>
      cluster.client.patch(pod(name), { status: { phase: "Failed" } }, "status"),
    );
  }
  await cluster.client.delete(pod("finished"));
  await new Promise((resolve) => setTimeout(resolve, 500));

  const { text } = await write(recorder);
  const folder = "clusters/cluster/logs/deleted-pods/ours/";
  const kept = Object.keys(text).filter((file) => file.startsWith(folder));
  expect(kept.map((file) => file.slice(folder.length)).sort()).toEqual(
    ["finished", "leaving", "leaving_2"].flatMap((name) => [
      `${name}/main.log`,
      `${name}/main.previous.log`,
    ]),
  );
  const log = text[`${folder}leaving/main.log`]!;
  expect(log).toMatch(/^an early line\n[^]*\[secret\] and so on\nshutting down\n$/);
  expect(log.length).toBeLessThanOrEqual(512 * 1024);
  expect(text["clusters/cluster/logs/pods/ours/stays/main.log"]).toContain("log of");
  expect(occurrences(text, /PLANTED-stack|LS0tLS1CRUdJT/)).toEqual([]);
});

it("saves the custom resources of the CRDs that Scalebed installed, also deleted ones", async () => {
  const labels = ownerLabels({ project: "p", stack: "ci" });
  await define("Widget", "Namespaced", { labels });
  await define("Node", "Cluster", { labels });
  await define("Foreign", "Namespaced");
  const recorder = diagnostician();
  await recorder.record();
  const spec = {
    size: 3,
    password: "PLANTED-field",
    parameters: [{ name: "db_password", value: "PLANTED-parameter" }],
    template: { stringData: { anything: "PLANTED-content" } },
    note: "made with PLANTED-stack",
  };
  await create("example.com/v1", "Widget", "kept", { spec });
  await create("example.com/v1", "Widget", "theirs-widget", { metadata: { namespace: "theirs" } });
  await create("example.com/v1", "Node", "theirs-too", { metadata: { namespace: undefined } });
  await create("example.com/v1", "Foreign", "unrelated");
  await cluster.client.delete(refOf(await create("example.com/v1", "Widget", "brief", { spec })));
  await new Promise((resolve) => setTimeout(resolve, 500));

  const { text, clusters } = await write(recorder);
  expect(text["clusters/cluster/objects/Widget.example.com.yaml"]).toMatch(/kept[^]*size: 3/);
  expect(text["clusters/cluster/objects/deleted/Widget.example.com.yaml"]).toContain("brief");
  expect(text["clusters/cluster/objects/Node.example.com.yaml"]).toContain("theirs-too");
  expect(occurrences(text, /unrelated|PLANTED-(field|parameter|content|stack)/)).toEqual([]);
  expect(JSON.stringify(clusters)).not.toMatch(/Widget|theirs-too/);
});

const SHARE = { namespaces: ["ours"], addons: [{ namespace: "keda", names: lens.names }] };

it("reads only our namespaces and KEDA's own objects on a shared cluster", async () => {
  const { text, recorded } = await write(diagnostician({ scope: SHARE, processes: [] }));
  expect(occurrences(text, /theirs/)).toEqual([]);
  expect(text["clusters/cluster/logs/pods/keda/keda-operator/main.log"]).toContain(
    '"ours"} scaled',
  );
  expect(text["clusters/cluster/objects/Widget.example.com.yaml"]).toContain("name: kept");
  expect(recorded).toBe(false);
  for (const file of ["timeline.html", "summary.md"])
    expect(text[file]).toContain("Nothing recorded this timeline");
});

it("gives what a user with few rights may read, and names the rest", async () => {
  const rbac = "rbac.authorization.k8s.io";
  const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["list"] }];
  await create(`${rbac}/v1`, "Role", "pods", { rules });
  await create(`${rbac}/v1`, "RoleBinding", "pods", {
    roleRef: { apiGroup: rbac, kind: "Role", name: "pods" },
    subjects: [{ kind: "ServiceAccount", name: "default", namespace: "ours" }],
  });
  const account = "/api/v1/namespaces/ours/serviceaccounts/default/token";
  const { status } = await cluster.client.connection.json<any>("POST", account, { body: {} });
  const kubeconfig = JSON.parse(cluster.kubeconfig);
  kubeconfig.users[0].user = { token: status.token };
  const limited = diagnostician({
    kubeconfig: JSON.stringify(kubeconfig),
    scope: SHARE,
    processes: [],
  });
  await limited.record();
  const { text, notCollected } = await write(limited);
  expect(text["clusters/cluster/objects/Pod.yaml"]).toContain("name: mute");
  const missed = notCollected.map(({ what }) => what).join("\n");
  for (const what of [
    /^Objects of kind Node/m,
    /^Changes .* in ours .*Event/m,
    /mask.*Secrets in ours/,
    /Logs of.*ours\/mute/,
  ])
    expect(missed).toMatch(what);
});

it("writes the recording without asking the cluster once it is interrupted", async () => {
  const recorder = diagnostician();
  await recorder.record();
  const { text, notCollected } = await write(recorder, AbortSignal.abort());
  expect(notCollected).toMatchObject([{ why: "It was interrupted." }]);
  expect(text["clusters/cluster/objects/Pod.yaml"]).toContain("name: mute");
});

it("gives the recording and the processes' logs when the API server has died", async () => {
  const recorder = diagnostician();
  await recorder.record();
  const record = new Daemons(cluster.folder).recordFile("kube-apiserver");
  await crash([JSON.parse(await readFile(record, "utf8"))]);
  const { text, findings } = await write(recorder);
  expect(findings.slice(0, 2)).toMatchObject([
    { code: "cluster-unreachable" },
    { title: "The process kube-apiserver has died" },
  ]);
  expect(text["clusters/cluster/objects/Node.yaml"]).toContain("name: node");
  expect(text["clusters/cluster/logs/processes/kube-apiserver.log"]).not.toBe("");
  expect(text["timeline.html"]).toContain("could not be collected");
});
