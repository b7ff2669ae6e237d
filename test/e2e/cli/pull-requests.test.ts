// Pull requests on one standing cluster, with a team's backend and passphrase. The steps build on each other.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Daemons } from "../../../lib/host/daemons";
import { refOf } from "../../../lib/kube/client";
import { describeObject } from "../../../lib/model/kube-object";
import { Mark, withMarks } from "../../../components/core/model/marks";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { launcher, Project } from "../../support/project";
import { crash } from "../../support/scaling";

const RBAC = "rbac.authorization.k8s.io/v1";
const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };
const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12];
const EXPIRING = [1, 2];

let cluster: TestCluster;
let project: Project;
/** Another machine: the same backend, and no stack file. */
let sweeper: Project;
let backend: string;
let untouched: string[];
let base: Record<string, unknown>;

const json = async (on: Project, args: string[], status = 0) =>
  JSON.parse((await on.scalebed([...args, "--json"], { status })).stdout);

async function clusterContents(): Promise<string[]> {
  const kinds = [
    NAMESPACE,
    ...["ClusterRole", "ClusterRoleBinding"].map((kind) => ({ apiVersion: RBAC, kind })),
  ];
  const objects = await Promise.all(kinds.map((kind) => cluster.client.list(kind)));
  return objects.flat().map(describeObject);
}

async function expiryMark(name: string): Promise<string | undefined> {
  return (await cluster.client.get({ ...NAMESPACE, name }))?.metadata.annotations?.[Mark.expiresAt];
}

beforeAll(async () => {
  cluster = await startTestCluster();
  backend = path.join(cluster.folder, "backend");
  await mkdir(backend);
  const env = {
    CI: "true",
    PULUMI_BACKEND_URL: `file://${backend}`,
    PULUMI_CONFIG_PASSPHRASE: "the team's",
  };
  [project, sweeper] = await Promise.all([Project.create(env), Project.create(env)]);
  base = {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
  };
  const clusterRoles = { reader: { rules: [{ nonResourceURLs: ["/metrics"], verbs: ["get"] }] } };
  // The example brings its published salt, which does not fit the team's passphrase.
  await project.useExample("shared");
  await project.writeStack("shared", { ...base, tenants: { e2e: { clusterRoles } } });
  untouched = await clusterContents();
});

afterAll(async () => {
  await Promise.all([cluster.stop(), project.remove(), sweeper.remove()]);
});

test("a fault found while planning ends with status 2, and leaves no stack", async () => {
  const args = ["up", "shared", "--pr", "99", "--set", "cluster.allowPr=false"];
  const { stderr } = await project.scalebed(args, { status: 2 });
  expect(stderr).toContain("allowPr");
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(await readdir(path.join(project.root, "stacks"))).toEqual(["Pulumi.shared.yaml"]);
  expect(existsSync(path.join(backend, ".pulumi/stacks/scalebed/shared-pr-99.json"))).toBe(false);
});

test("ten pull requests come up at once, each with its namespace and its expiry", async () => {
  const file = path.join(project.root, "stacks", "Pulumi.shared.yaml");
  const before = await readFile(file, "utf8");
  await Promise.all(
    NUMBERS.map(async (pr) => {
      const ttl = EXPIRING.includes(pr) || pr === 12 ? ["--ttl", "1s"] : [];
      const { outputs } = await json(project, ["up", "shared", "--pr", String(pr), ...ttl]);
      expect(outputs.tenants.e2e.namespaces).toEqual({ e2e: `e2e-pr-${pr}` });
      expect(await expiryMark(`e2e-pr-${pr}`)).toBe(outputs.expiresAt);
      const hours = Math.round((Date.parse(outputs.expiresAt) - Date.now()) / 3_600_000);
      expect(Math.abs(hours)).toBe(ttl.length > 0 ? 0 : 24);
    }),
  );
  expect(await readFile(file, "utf8")).toBe(before);
  await project.run("git", ["init"]);
  const { stdout } = await project.run("git", [
    "ls-files",
    "--others",
    "--exclude-standard",
    "stacks",
  ]);
  expect(stdout).toBe("stacks/Pulumi.shared.yaml");
});

test("bringing a pull request up again renews it, and another machine gets its tenant's kubeconfig", async () => {
  const { outputs } = await json(project, ["up", "shared-pr-12"]);
  expect(Date.parse(outputs.expiresAt)).toBeGreaterThan(Date.now() + 23 * 3_600_000);
  expect(await expiryMark("e2e-pr-12")).toBe(outputs.expiresAt);
  const { KUBECONFIG } = await json(sweeper, ["env", "shared", "--pr", "12", "--tenant", "e2e"]);
  expect(KUBECONFIG).toContain(sweeper.home);
  expect(await readFile(KUBECONFIG, "utf8")).toBe(
    await readFile(outputs.tenants.e2e.kubeconfig, "utf8"),
  );
});

test("a sweep that may not list namespaces removes nothing, not even an expired stack", async () => {
  const config = JSON.parse(cluster.kubeconfig);
  config.users[0].user.as = "nobody";
  const kubeconfig = await project.write("nobody.json", JSON.stringify(config));
  await project.writeStack("blind", { cluster: { platform: "existing", kubeconfig } });
  const before = await clusterContents();
  const { stderr } = await project.scalebed(["sweep", "blind"], { status: 1 });
  expect(stderr).toMatch(/nothing was removed.*forbidden/);
  expect(await clusterContents()).toEqual(before);
});

test("another machine sweeps the expired ones alone, past one that is locked", async () => {
  const locks = path.join(backend, ".pulumi/locks/organization/scalebed/shared-pr-2");
  await mkdir(locks, { recursive: true });
  const holder = {
    pid: 1,
    username: "ci",
    hostname: `not-${os.hostname()}`,
    timestamp: new Date(),
  };
  await writeFile(path.join(locks, "cancelled-job.json"), JSON.stringify(holder));
  const before = await clusterContents();

  const report = await json(sweeper, ["sweep"], 1);
  expect(report.sort((a: any, b: any) => a.name.localeCompare(b.name))).toMatchObject([
    { name: "shared-pr-1", outcome: "removed" },
    { name: "shared-pr-2", outcome: "failed", reason: expect.stringContaining("--unlock") },
  ]);
  const after = await clusterContents();
  expect(after).toEqual(before.filter((name) => !/-pr-1(-|$)/.test(name)));
  expect(after).toContain("Namespace e2e-pr-12");
  expect(after.length).toBeLessThan(before.length);
});

test("with its namespace and state gone, a pull request's ClusterRole is swept and it comes up again", async () => {
  const { client } = cluster;
  const query = {
    apiVersion: RBAC,
    kind: "ClusterRole",
    labelSelector: `${Mark.stack}=shared-pr-3`,
  };
  const [role] = await client.list(query);
  // With its owner reference, Kubernetes itself would remove it.
  await client.patch(refOf(role), { metadata: { ownerReferences: null } });
  await client.delete({ ...NAMESPACE, name: "e2e-pr-3" });
  await rm(path.join(backend, ".pulumi/stacks/scalebed/shared-pr-3.json"));
  const left = async () => (await clusterContents()).filter((name) => name.includes("-pr-3"));
  await vi.waitFor(async () => expect(await left()).toEqual([describeObject(role)]), {
    timeout: 120_000,
    interval: 250,
  });

  expect(await json(project, ["sweep", "shared", "--unlock"])).toMatchObject([
    { kind: "stack", name: "shared-pr-2", outcome: "removed" },
    { kind: "ClusterRole", name: role.metadata.name, outcome: "removed" },
  ]);
  expect(await left()).toEqual([]);
  await project.scalebed(["up", "shared", "--pr", "3", "--ttl", "1s"]);
  expect(await left()).toContain(describeObject(role));
});

test("nightly names an edited tenant role, and then sweeps an expired stack and an orphan", async () => {
  const { client } = cluster;
  const role = { apiVersion: RBAC, kind: "Role", namespace: "e2e-pr-4", name: "scalebed-tenant" };
  await client.patch(role, { rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }] });
  const orphan = { apiVersion: RBAC, kind: "ClusterRole", metadata: { name: "orphan" } };
  await client.create(withMarks(orphan, { project: "scalebed", stack: "shared-pr-77" }));

  const { stacks, swept } = await json(project, ["nightly", "shared", "--pr", "4"], 3);

  expect(stacks[0].drift).toMatchObject([
    { object: "Role e2e-pr-4/scalebed-tenant", change: "edited" },
  ]);
  expect(stacks[0].drift[0].fields).toContainEqual(expect.stringMatching(/^rules/));
  expect(swept).toMatchObject([
    { kind: "stack", name: "shared-pr-3", outcome: "removed" },
    { kind: "ClusterRole", name: "orphan", outcome: "removed" },
  ]);
  expect((await clusterContents()).filter((name) => /-pr-3|orphan/.test(name))).toEqual([]);
});

test("all ten go down at once, and leave the cluster and the backend as they were", async () => {
  await Promise.all(NUMBERS.map((pr) => project.scalebed(["down", "shared", "--pr", String(pr)])));
  expect(await clusterContents()).toEqual(untouched);
  expect(await json(sweeper, ["list"])).toEqual([]);
  expect(await readdir(path.join(project.root, "stacks"))).toEqual([
    "Pulumi.blind.yaml",
    "Pulumi.shared.yaml",
  ]);
  expect(await readdir(path.join(project.home, "stacks"))).toEqual([]);
});

/** Kills a command's whole process group once it has got so far. */
async function killWhen(command: string, reached: () => Promise<unknown>): Promise<void> {
  const run = execa(launcher, [command, "killed"], {
    cwd: project.root,
    env: project.env,
    extendEnv: false,
    detached: true,
    stdio: "ignore",
    reject: false,
  });
  try {
    await vi.waitFor(async () => expect(await reached()).toBeDefined(), 240_000);
  } finally {
    process.kill(-run.pid!, "SIGKILL");
    await run;
  }
}

/** Kills Pulumi while it waits on an object that it has just made. */
async function killWhileCreating(name: string): Promise<void> {
  const object = { apiVersion: RBAC, kind: "ClusterRole" };
  const metadata = { name, annotations: { "pulumi.com/waitFor": "condition=Never" } };
  await project.writeStack("killed", {
    ...base,
    manifests: { slow: { objects: [{ ...object, metadata }] } },
  });
  await killWhen("up", () => cluster.client.get({ ...object, name }));
}

test("what a killed up made, and state never learned of, goes with the next up or down", async () => {
  await killWhileCreating("first");
  await project.writeStack("killed", base);
  // As on a fresh runner, which finds the stack only when it tries to create it.
  await rm(path.join(project.home, "stacks", "killed"), { recursive: true });
  await project.scalebed(["up", "killed"]);
  expect(await clusterContents()).toEqual(untouched);
  expect(
    await readFile(path.join(backend, ".pulumi/stacks/scalebed/killed.json"), "utf8"),
  ).not.toContain("pending_operations");

  await killWhileCreating("second");
  await sweeper.scalebed(["down", "killed"]);
  expect(await clusterContents()).toEqual(untouched);
});

test("an up makes again what a killed down was deleting, though state still lists it", async () => {
  const { client } = cluster;
  const role = { apiVersion: RBAC, kind: "ClusterRole", metadata: { name: "held" } };
  await project.writeStack("killed", { ...base, manifests: { held: { objects: [role] } } });
  await project.scalebed(["up", "killed"]);
  await client.patch(refOf(role), { metadata: { finalizers: ["test.example/hold"] } });
  await killWhen("down", async () => (await client.get(refOf(role)))?.metadata.deletionTimestamp);
  await client.patch(refOf(role), { metadata: { finalizers: null } });
  expect(await client.get(refOf(role))).toBeUndefined();

  await project.scalebed(["up", "killed"]);

  expect(await client.get(refOf(role))).toBeDefined();
});

test("to nightly an unreachable cluster is an error, and even --repair leaves state as it is", async () => {
  const state = () => readFile(path.join(backend, ".pulumi/stacks/scalebed/killed.json"), "utf8");
  const before = await state();
  await crash([
    JSON.parse(await readFile(new Daemons(cluster.folder).recordFile("kube-apiserver"), "utf8")),
  ]);

  const { stacks } = await json(project, ["nightly", "killed", "--repair"], 1);

  expect(stacks).toMatchObject([
    { status: "error", drift: [], errors: [expect.stringContaining("cannot be reached")] },
  ]);
  expect(await state()).toBe(before);
});
