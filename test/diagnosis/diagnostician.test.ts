// A real API server and scheduler. Pods execute nowhere here, so a small server gives their logs.
import { LENSES } from "../support/history";
import { lens } from "../../components/keda/findings";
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

const SCALED_OBJECTS = "scaledobjects.keda.sh";
const IN_LOGS = ["secret", "deleted", "env", "flag", "trigger", "header", "url", "stack"];

let cluster: TestCluster;
let kubelet: https.Server;
let outputs = 0;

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
    if (url.includes("/mute/")) response.writeHead(500).end("the disk is gone");
    else if (url.includes("/keda-operator/"))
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
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  await create("apiextensions.k8s.io/v1", "CustomResourceDefinition", SCALED_OBJECTS, {
    ...clusterWide,
    spec: {
      group: "keda.sh",
      scope: "Namespaced",
      names: { kind: "ScaledObject", plural: "scaledobjects" },
      versions: [{ name: "v1alpha1", served: true, storage: true, schema }],
    },
  });
  for (const namespace of ["ours", "theirs", "keda"]) {
    await create("v1", "Namespace", namespace, clusterWide);
    await create("v1", "ServiceAccount", "default", { metadata: { namespace } }).catch(() => {});
  }
  await runPod("theirs", "theirs-app");
  await runPod("keda", "keda-operator");
  await runPod("keda", "theirs-neighbour");
  await runPod("ours", "mute");
  const served = () =>
    cluster.client.resourceFor({ apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject" });
  await vi.waitUntil(served, { timeout: 30_000 });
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

const SHARE = { namespaces: ["ours"], addons: [{ namespace: "keda", names: lens.names }] };

it("reads only our namespaces and KEDA's own objects on a shared cluster", async () => {
  const { text, recorded } = await write(diagnostician({ scope: SHARE, processes: [] }));
  expect(occurrences(text, /theirs/)).toEqual([]);
  expect(text["clusters/cluster/logs/pods/keda/keda-operator/main.log"]).toContain(
    '"ours"} scaled',
  );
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
