import { readFile, symlink } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import YAML from "yaml";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "../../lib/host/folders";
import { createAuthority } from "../../lib/host/pki";
import { identify } from "../../lib/host/process-identity";
import { KubeClient } from "../../lib/kube/client";
import { PROBE, probeObjects, probeProcess } from "../support/probe";
import { Project } from "../support/project";

const STACK = "controller";
const authority = await createAuthority({ commonName: "probe-ca" });
const pair = await authority.issue({ commonName: "probe", hosts: ["probe.app.svc"] });
const clientConfig = {
  service: { namespace: "app", name: "probe" },
  caBundle: btoa(authority.certificate),
};

const schema = {
  openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
};
const crd = (kind: string, service: object) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.probe.test` },
  spec: {
    group: "probe.test",
    scope: "Cluster",
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: ["v1", "v2"].map((name) => ({ name, served: true, storage: name === "v2", schema })),
    conversion: {
      strategy: "Webhook",
      webhook: { conversionReviewVersions: ["v1"], clientConfig: { ...clientConfig, service } },
    },
  },
});

const WEBHOOK = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  metadata: { name: "probe" },
  webhooks: [
    {
      name: "maps.probe.test",
      clientConfig,
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
      objectSelector: { matchLabels: { judged: "true" } },
      rules: [
        { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] },
      ],
    },
  ],
};

let project: Project;
let client: KubeClient;

/** The example stack, and beside it the probe. */
async function writeStack(settings: string, process: object = {}): Promise<void> {
  const file = `stacks/Pulumi.${STACK}.yaml`;
  const content = YAML.parse(await readFile(path.join(packageRoot(), file), "utf8"));
  const objects = [
    ...probeObjects(settings, { "tls.crt": pair.certificate, "tls.key": pair.key }),
    WEBHOOK,
    crd("Served", clientConfig.service),
    crd("Orphan", { namespace: "app", name: "nobody" }),
  ];
  content.config["scalebed:manifests"].probe = { namespace: "app", objects };
  content.config["scalebed:processes"].probe = {
    ...probeProcess("app", "--webhook-port={port.9443}"),
    ...process,
  };
  await project.write(file, YAML.stringify(content, { aliasDuplicateObjects: false }));
}

/** Asks through the API server, which calls the pod's address. */
const probe = (namespace = "app"): Promise<any> =>
  client.connection.json("GET", `/api/v1/namespaces/${namespace}/services/probe:80/proxy/`);

/** Asks as another process would. */
async function throughProxy(url: string): Promise<{ status?: number; body: string }> {
  const { port } = new URL((await probe()).env.HTTP_PROXY);
  const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
    http.get({ host: "127.0.0.1", port, path: url }, resolve).on("error", reject),
  );
  return { status: response.statusCode, body: await text(response) };
}

const up = (status = 0) => project.scalebed(["up", STACK], { status });
let firstUp: string;

beforeAll(async () => {
  project = await Project.create();
  await symlink(path.join(packageRoot(), "examples"), path.join(project.root, "examples"));
  await project.write("probe.mjs", PROBE);
  await writeStack("first");
  firstUp = (await up()).all;
  const kubeconfig = path.join(project.home, "stacks", STACK, "kubeconfigs", "admin");
  client = new KubeClient(await readFile(kubeconfig, "utf8"));
});
afterAll(() => project?.remove());

test("a process gets its pod's settings and account, and a Service leads to it", async () => {
  const { settings, env } = await probe();
  expect([settings, env.LEVEL, env.HERE]).toEqual(["first", "debug", "app"]);
  const own = new KubeClient(await readFile(env.KUBECONFIG, "utf8"));
  await expect(own.list({ apiVersion: "v1", kind: "Secret" })).rejects.toThrow(
    "system:serviceaccount:app:default",
  );
  for (const host of ["probe.app.svc", "probe.app.svc.cluster.local"])
    expect(JSON.parse((await throughProxy(`http://${host}/`)).body).settings).toBe("first");
});

test("the proxy leads nowhere else, not even to another port of this machine", async () => {
  for (const host of [
    new URL(client.connection.server).host,
    "probe.app.svc:81",
    "kubernetes.default.svc:443",
  ])
    expect(await throughProxy(`http://${host}/`)).toEqual({
      status: 502,
      body: `No process of this cluster is behind ${host}\n`,
    });
});

test("the API server calls its webhooks, and nobody's for a CRD that has no process", async () => {
  const map = (name: string) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, namespace: "app", labels: { judged: "true" } },
  });
  await client.create(map("welcome"));
  await expect(client.create(map("forbidden"))).rejects.toThrow("denied the request");

  const old = (kind: string) => ({ apiVersion: "probe.test/v1", kind, metadata: { name: "a" } });
  expect(await client.create(old("Served"))).toMatchObject({ convertedBy: (await probe()).pid });
  await expect(client.create(old("Orphan"))).rejects.toThrow("conversion webhook");
  expect(firstUp).toMatch(
    /stored version of CustomResourceDefinition orphans.probe.test will work/,
  );
  expect(firstUp).not.toContain("serveds.probe.test will work");
});

test("the example's test passes", async () => {
  const { stdout } = await project.inShell(STACK, ["node", "examples/controller/scaling.test.mjs"]);
  expect(stdout).toContain("pass 1");
});

test("up restarts a process only when its program or a mounted file has changed", async () => {
  const before = await probe();
  expect((await up()).all).toContain("no changes");
  expect((await probe()).pid).toBe(before.pid);

  await project.write("probe.mjs", `${PROBE}// rebuilt\n`);
  await up();
  const rebuilt = await probe();
  expect(rebuilt.pid).not.toBe(before.pid);
  expect(identify(before.pid)).toBeUndefined();

  await writeStack("crash");
  expect((await up(1)).all).toContain("cannot make sense of my settings");
  const { stdout } = await project.scalebed(["check", STACK], { status: 3 });
  expect(stdout).toMatch(/failed +process probe .*cannot make sense of my settings/);
  await project.scalebed(["diagnose", STACK, "--out", "why"]);
  const log = path.join(project.root, "why/clusters/cluster/logs/processes/probe.log");
  expect(await readFile(log, "utf8")).toContain("cannot make sense of my settings");

  await writeStack("second");
  await up();
  expect((await probe()).settings).toBe("second");
});

test("a pull request's tenant runs its own process on that cluster, until it is closed", async () => {
  await project.write("chart/Chart.yaml", "{ apiVersion: v2, name: probe, version: 1.0.0 }");
  await project.write(
    "chart/templates/all.yaml",
    probeObjects("mine")
      .map((each) => JSON.stringify(each))
      .join("\n---\n"),
  );
  await project.writeStack("shared", {
    cluster: { platform: "existing", stack: STACK },
    tenants: {
      e2e: { charts: { probe: { chart: "./chart" } }, processes: { probe: probeProcess("e2e") } },
    },
  });
  await project.scalebed(["up", "shared", "--pr", "7"]);
  const { pid, settings } = JSON.parse((await throughProxy("http://probe.e2e-pr-7.svc/")).body);
  expect(settings).toBe("mine");
  await project.scalebed(["down", "shared", "--pr", "7"]);
  expect(identify(pid)).toBeUndefined();

  const base = await probe();
  await project.scalebed(["down", STACK]);
  expect(identify(base.pid)).toBeUndefined();
});
