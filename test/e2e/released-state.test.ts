// Stacks that the released code really made, in the hands of today's code.
import { notHeavy, unless } from "../support/skips";
import { readdir, readFile, readlink } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { KubeClient, refOf } from "../../lib/kube/client";
import { describeObject } from "../../lib/model/kube-object";
import { binding, clusterRole, configMap, deployment, object, writeChart } from "../support/charts";
import { Project } from "../support/project";
import { historyMissing, Released } from "../support/released";

const PASSWORD = object("v1", "Secret", "password", {
  stringData: { it: "{{ randAlphaNum 24 }}" },
});
const VOLUME = object("v1", "PersistentVolumeClaim", "data", {
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});
const READER = [clusterRole("reader"), binding("ClusterRoleBinding", "reader", "reader")];

let released: Released;

/** An edit renames each release's key, and drops the ConfigMap `extra` from one of its charts. */
async function writeStacks(project: Project, edited: boolean): Promise<void> {
  const chart = (name: string, objects: object[]) =>
    writeChart(path.join(project.root, "charts", name), objects);
  await chart("app", [PASSWORD, VOLUME, deployment("app"), ...READER]);
  await chart("notes", [configMap("note"), ...(edited ? [] : [configMap("extra")])]);
  const releases = (namespace?: string) => ({
    [edited ? "renamed" : "app"]: { chart: "./charts/app", namespace, waitFor: [] },
    notes: { chart: "./charts/notes", namespace },
  });
  const clusterRoles = { metrics: { rules: [{ nonResourceURLs: ["/metrics"], verbs: ["get"] }] } };
  const tenant = { gpus: { limit: 2 }, clusterRoles, charts: releases() };
  await project.writeStack("local", {
    cluster: { platform: "local", pools: { gpu: { max: 1, gpu: { model: "h100", count: 2 } } } },
    charts: releases("apps"),
    tenants: { team: tenant },
  });
  await project.writeStack("shared", {
    cluster: { platform: "existing", stack: "local" },
    tenants: { e2e: tenant },
  });
}

/** Brings up the stacks with the released code. The first is `local`. */
async function releasedStacks(
  ...stacks: string[]
): Promise<{ project: Project; client: KubeClient }> {
  const project = await Project.create();
  onTestFinished(() => project.remove());
  await Promise.all(["local", "shared"].map((name) => project.useExample(name)));
  await writeStacks(project, false);
  const results = [];
  for (const stack of stacks)
    results.push(await released.scalebed(project, ["up", stack, "--json"]));
  const { kubeconfig } = JSON.parse(results[0].stdout).outputs;
  return { project, client: new KubeClient(await readFile(kubeconfig, "utf8")) };
}

/** The objects of every kind that have the stack's ownership label, by kind and name. */
async function objectsOf(client: KubeClient, stack: string): Promise<Map<string, any>> {
  const get = (path: string) => client.connection.json<any>("GET", path);
  const groups = (await get("/apis")).groups.map(
    (group: any) => group.preferredVersion.groupVersion,
  );
  const objects = [];
  for (const apiVersion of ["v1", ...groups]) {
    const { resources } = await get(apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);
    for (const { kind, verbs } of resources)
      if (verbs.includes("delete") && verbs.includes("list"))
        objects.push(
          ...(await client.list({
            apiVersion,
            kind,
            labelSelector: `scalebed.dev/stack=${stack}`,
          })),
        );
  }
  // Controllers copy labels to what they derive, and make it anew as they please.
  const declared = objects.filter(({ kind }) => !/^Endpoint/.test(kind));
  return new Map(declared.map((each) => [describeObject(each), each]));
}

/** Updates the stack, and gives what became of each object that did not stay as it was. */
async function update(
  project: Project,
  client: KubeClient,
  stack: string,
  expected: string[],
): Promise<string[]> {
  const before = await objectsOf(client, stack);
  expect([...before.keys()]).toEqual(expect.arrayContaining(expected));
  await project.scalebed(["up", stack]);
  const losses = [];
  for (const [name, old] of before) {
    const live = await client.get<any>(refOf(old));
    if (!live || live.metadata.deletionTimestamp) losses.push(`deleted ${name}`);
    else if (live.metadata.uid !== old.metadata.uid) losses.push(`replaced ${name}`);
    else if (old.kind === "Secret" && JSON.stringify(live.data) !== JSON.stringify(old.data))
      losses.push(`changed ${name}`);
  }
  return losses.sort();
}

async function takeDownPullRequest(
  project: Project,
  client: KubeClient,
  stack: string,
): Promise<void> {
  const base = [...(await objectsOf(client, "local")).keys()];
  await project.scalebed(["down", stack]);
  expect([...(await objectsOf(client, stack)).keys()]).toEqual([]);
  expect([...(await objectsOf(client, "local")).keys()]).toEqual(base);
}

async function takeDownCluster(project: Project, client: KubeClient): Promise<void> {
  await project.scalebed(["down", "local"]);
  await expect(client.connection.text("GET", "/version")).rejects.toThrow("Cannot reach");
  // The processes of a cluster work in its folder.
  const folders = await Promise.all(
    (await readdir("/proc").catch(() => [])).map((pid) =>
      readlink(`/proc/${pid}/cwd`).catch(() => ""),
    ),
  );
  expect(folders.filter((folder) => folder.startsWith(project.home))).toEqual([]);
  expect(JSON.parse((await project.scalebed(["list", "--json"])).stdout)).toEqual([]);
}

const IN_BASE = [
  "Namespace team",
  "Secret apps/password",
  "PersistentVolumeClaim team/data",
  "CustomResourceDefinition scaledobjects.keda.sh",
  "APIService v1beta1.external.metrics.k8s.io",
];
const inPullRequest = (number: number) => [
  `Namespace e2e-pr-${number}`,
  `Secret e2e-pr-${number}/password`,
];

describe("stacks made by the released code", () => {
  beforeAll(async () => {
    if (!historyMissing) released = await Released.build();
  });
  beforeEach(({ skip }) => skip(Boolean(historyMissing), historyMissing || undefined));
  afterAll(() => released?.remove());

  test("keep their objects when the first update renames releases and drops an object, and then go down", async () => {
    const { project, client } = await releasedStacks("local", "shared-pr-1");
    await writeStacks(project, true);

    // The pull request goes first: it finds a base stack that is still as the released code left it.
    expect(await update(project, client, "shared-pr-1", inPullRequest(1))).toEqual([
      "deleted ConfigMap e2e-pr-1/extra",
    ]);
    const preview = await project.scalebed(["up", "local", "--preview", "--json"]);
    expect(JSON.parse(preview.stdout).steps.filter(({ op }: any) => op === "replace")).toEqual([]);
    expect(await update(project, client, "local", IN_BASE)).toEqual([
      "deleted ConfigMap apps/extra",
      "deleted ConfigMap team/extra",
    ]);
    await project.scalebed(["check", "local"]);

    await takeDownPullRequest(project, client, "shared-pr-1");
    await takeDownCluster(project, client);
  });

  test("go down without an update", unless(notHeavy), async () => {
    const { project, client } = await releasedStacks("local", "shared-pr-2");

    await takeDownPullRequest(project, client, "shared-pr-2");
    await takeDownCluster(project, client);
  });

  test("keep every object in an update with no edit", unless(notHeavy), async () => {
    const { project, client } = await releasedStacks("local", "shared-pr-3");

    expect(await update(project, client, "local", IN_BASE)).toEqual([]);
    expect(await update(project, client, "shared-pr-3", inPullRequest(3))).toEqual([]);

    await takeDownPullRequest(project, client, "shared-pr-3");
    await takeDownCluster(project, client);
  });
});
