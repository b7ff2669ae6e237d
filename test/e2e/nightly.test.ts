// One pull request's stack on `local`, with the real engine and KEDA. The steps build on each other.
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runCanary } from "../../components/keda/live/canary";
import type { KubeClient } from "../../lib/kube/client";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import { Project } from "../support/project";
import { clientOf, crash, processesOf } from "../support/scaling";
import { eventually, RBAC } from "../support/shared-cluster";

const STACK = "night-pr-7";
const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
const APP = { ...DEPLOYMENT, namespace: "default", name: "app" };
const ROLE = { apiVersion: RBAC, kind: "Role", namespace: "e2e-pr-7", name: "scalebed-tenant" };
const QUOTA = { apiVersion: "v1", kind: "ResourceQuota", namespace: "e2e-pr-7" };
const WEBHOOK = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  name: "keda-admission",
};

let project: Project;
let client: KubeClient;
let expiresAt: string;
let declaredRules: object[];
let quota: typeof QUOTA & { name: string };

async function nightly(status: number, ...args: string[]): Promise<any> {
  return JSON.parse((await project.scalebed(["nightly", ...args, "--json"], { status })).stdout);
}

const summary = (drift: any[]) =>
  Object.fromEntries(drift.map(({ object, change, fields }) => [object, [change, ...fields]]));

const state = () =>
  readFile(path.join(project.home, "state/.pulumi/stacks/scalebed", `${STACK}.json`), "utf8");

async function canaries(): Promise<unknown[]> {
  const labelSelector = "scalebed.dev/canary";
  const kinds = [DEPLOYMENT, SCALED_OBJECT];
  return (await Promise.all(kinds.map((kind) => client.list({ ...kind, labelSelector })))).flat();
}

beforeAll(async () => {
  project = await Project.create();
  const labels = { app: "app" };
  const pod = { containers: [{ name: "app", image: "app:1" }] };
  const app = {
    ...DEPLOYMENT,
    metadata: { name: "app", namespace: "default" },
    spec: {
      replicas: 0,
      minReadySeconds: 1,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: pod },
    },
  };
  await project.writeStack("night", {
    cluster: { platform: "local", pools: { cpu: { max: 2 } } },
    manifests: { app: { objects: [app] } },
    tenants: { e2e: { gpus: { limit: 2 } } },
  });
  const { stdout } = await project.scalebed(["up", "night", "--pr", "7", "--ttl", "2h", "--json"]);
  ({ expiresAt } = JSON.parse(stdout).outputs);
  client = clientOf(project, STACK);
  declaredRules = (await client.get<any>(ROLE)).rules;
  quota = { ...QUOTA, name: (await client.list(QUOTA))[0]!.metadata.name };

  const window = { timezone: "UTC", start: "0 0 1 1 *", end: "0 1 1 1 *", desiredReplicas: "1" };
  await client.create({
    ...SCALED_OBJECT,
    metadata: app.metadata,
    spec: {
      scaleTargetRef: { name: "app" },
      minReplicaCount: 2,
      triggers: [{ type: "cron", metadata: window }],
    },
  });
  await eventually("KEDA to scale", async () => (await client.get<any>(APP)).spec.replicas === 2);
});
afterAll(() => project?.remove());

test("reports each drift by object and field, and nothing of KEDA's scaling", async () => {
  const everything = { apiGroups: ["*"], resources: ["*"], verbs: ["*"] };
  await client.patch(ROLE, { rules: [...declaredRules, everything] });
  await client.patch(quota, { spec: { hard: { "requests.nvidia.com/gpu": "9" } } });
  await client.patch(APP, { spec: { minReadySeconds: 2 } });
  await client.delete(WEBHOOK);
  const processes = await processesOf(project, STACK);
  await crash([processes["keda-operator"]!]);
  const before = await state();

  const [night] = (await nightly(3, STACK, "--no-sweep", "--report-dir", "reports")).stacks;

  expect(summary(night.drift)).toEqual({
    "Deployment default/app": ["edited", "spec.minReadySeconds"],
    "HostProcesses keda": ["broken"],
    "KedaReadiness keda": ["broken"],
    [`ResourceQuota e2e-pr-7/${quota.name}`]: ["edited", 'spec.hard["requests.nvidia.com/gpu"]'],
    "Role e2e-pr-7/scalebed-tenant": ["edited", "rules"],
    "ValidatingWebhookConfiguration keda-admission": ["deleted"],
  });
  expect(night.health).toContainEqual(
    expect.objectContaining({ subject: "KEDA", status: "failed" }),
  );
  expect(await state()).toBe(before);
  const reports = path.join(project.root, "reports");
  expect(await readdir(reports)).toEqual(["nightly.json", "nightly.md", "nightly.xml"]);
  expect(await readFile(path.join(reports, "nightly.xml"), "utf8")).toContain(
    '<failure message="not running: keda-operator"/>',
  );
});

test("the canary fails while KEDA's operator is dead, and still goes", async () => {
  const owner = { project: "scalebed", stack: STACK };
  const finding = await runCanary(client, { owner, namespace: "default", timeoutMs: 1000 });

  expect(finding).toMatchObject({ status: "failed", message: expect.stringContaining("from 0") });
  expect(await canaries()).toEqual([]);
});

test("--repair ends in a clean run, and keeps the count and the expiry", async () => {
  const { stacks, swept } = await nightly(0, "night", "--pr", "7", "--repair");

  expect(stacks[0]).toMatchObject({ status: "repaired", drift: [], errors: [] });
  expect(stacks[0].repaired).toHaveLength(6);
  expect(stacks[0].health).toContainEqual(
    expect.objectContaining({ subject: "canary", status: "ok" }),
  );
  expect(swept).toEqual([]);
  expect(await canaries()).toEqual([]);
  expect((await client.get<any>(ROLE)).rules).toEqual(declaredRules);
  expect((await client.get<any>(quota)).spec.hard["requests.nvidia.com/gpu"]).toBe("2");
  expect(await client.get(WEBHOOK)).toBeDefined();
  const app = await client.get<any>(APP);
  expect(app.spec).toMatchObject({ minReadySeconds: 1, replicas: 2 });
  // Created, scaled, edited and restored. A reset that KEDA undid would have made it 6.
  expect(app.metadata.generation).toBeLessThan(6);
  const { resources } = JSON.parse(await state()).checkpoint.latest;
  const expiry = resources.find(({ type }: any) => type.endsWith(":Expiry"));
  expect(expiry.outputs.result).toEqual({ expiresAt });
});

/** Has the providers in state reach the cluster through a proxy that gives its schema only so often. */
async function starveSchema(): Promise<{ allow(loads: number): void }> {
  let left = 0;
  const proxy = createServer(async (request, response) => {
    if (request.url!.startsWith("/openapi/v2") && left-- <= 0) return response.writeHead(504).end();
    const headers = { accept: request.headers.accept ?? "*/*" };
    await client.connection.stream("GET", request.url!, { headers }).then(
      (answer) => answer.pipe(response.writeHead(200, answer.headers)),
      (error) => response.writeHead(error.status).end(),
    );
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const server = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const { stdout } = await project.pulumi(STACK, ["stack", "export", "--show-secrets"]);
  const exported = JSON.parse(stdout);
  for (const { type, inputs } of exported.deployment.resources) {
    if (type !== "pulumi:providers:kubernetes") continue;
    const { plaintext } = inputs.kubeconfig;
    inputs.kubeconfig.plaintext = plaintext.replace(client.connection.server, server);
  }
  await project.pulumi(STACK, ["stack", "import"], { input: JSON.stringify(exported) });
  return { allow: (loads) => void (left = loads) };
}

test("a provider that cannot load the API's schema is an error, and state stays", async () => {
  const schema = await starveSchema();
  const urns = async () =>
    JSON.parse(await state()).checkpoint.latest.resources.map(({ urn }: any) => urn);
  const before = await urns();
  const errors = [expect.stringMatching(/could not read the cluster.*unable to load schema/)];

  const [night] = (await nightly(1, STACK, "--no-sweep")).stacks;
  expect(night).toMatchObject({ status: "error", drift: [], errors });

  // Each of the two providers loads it for the comparison, and then fails to for the repair.
  await crash([(await processesOf(project, STACK))["keda-operator"]!]);
  schema.allow(2);
  const [repair] = (await nightly(1, STACK, "--no-sweep", "--repair")).stacks;
  expect(repair).toMatchObject({ status: "error", errors });
  expect(repair.drift).toContainEqual(expect.objectContaining({ change: "broken" }));
  expect(await urns()).toEqual(before);
});

test("a dead cluster is drift, state stays, and an error before it stops nothing", async () => {
  await crash(Object.values(await processesOf(project, STACK)));
  const before = await state();

  const { stacks } = await nightly(1, "never-up", STACK, "--no-sweep");

  expect(stacks[0]).toMatchObject({ status: "error", errors: [expect.stringMatching(/not up/)] });
  expect(stacks[1].status).toBe("failed");
  expect(summary(stacks[1].drift)).toEqual({ "LocalCluster cluster": ["broken"] });
  expect(await state()).toBe(before);
});
