// Every file in stacks/ is checked, previewed by the real engine, and held to its list in urns/.
// Pulumi deletes a resource whose URN changes, so a rename needs an alias.
import { kwokNode } from "../../support/workloads";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi, type TestContext } from "vitest";
import { listIfPresent, readIfPresent } from "../../../lib/host/files";
import { readStackFile } from "../../../program/read-file";
import { ARO_VARIABLES, schemasMissing as azureMissing, startAzure } from "../../rig/azure";
import { kindObstacle, KindRig } from "../../rig/kind";
import { playOpenShift, schemasMissing as openShiftMissing } from "../../rig/openshift";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { runKeda } from "../../support/keda";
import { Project } from "../../support/project";
import { namespace } from "../../support/shared-cluster";
import { findExamples, makeOffline, type Example } from "./offline";

const LISTS = path.join(import.meta.dirname, "urns");
const UPDATE = "UPDATE_URNS=1 npm run test:e2e -- examples";
const examples = await findExamples();
vi.setConfig({ maxConcurrency: 2 });

let plane: TestCluster;
let project: Project;
const cleanUps: (() => unknown)[] = [];

function once<T>(start: () => Promise<T>): () => Promise<T> {
  let started: Promise<T> | undefined;
  return () => (started ??= start());
}

const kindEngine = once(async () => {
  const rig = await KindRig.acquire();
  cleanUps.push(rig.release);
  return rig.env;
});

const azure = once(async () => {
  const { env, stop } = await startAzure(plane);
  cleanUps.push(stop);
  return { ...env, ...ARO_VARIABLES };
});

const standingCluster = once(async () => {
  if (!openShiftMissing)
    cleanUps.push((await playOpenShift(plane.kubeconfig, { intervalMs: 2000 })).stop);
  const room = { cpu: "64", memory: "256Gi", pods: "110", "nvidia.com/gpu": "8" };
  await plane.client.create({
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: "worker",
      labels: { "kubernetes.io/os": "linux" },
      annotations: { "kwok.x-k8s.io/node": "fake" },
    },
    status: { capacity: room, allocatable: room },
  });
});

/** What the users of an `existing` stack bring: a kubeconfig, and the Secrets that it copies. */
async function prepareExisting({ cluster, tenants }: any): Promise<Record<string, string>> {
  await standingCluster();
  const secrets = Object.values<any>(tenants).flatMap((each) => Object.values(each.secrets ?? {}));
  for (const { copyFrom } of secrets.filter((secret: any) => secret.copyFrom) as any[]) {
    const [namespace, name] = copyFrom.split("/");
    const metadata = { namespace, name };
    await plane.client.apply({ apiVersion: "v1", kind: "Secret", metadata, data: { key: "eA==" } });
  }
  return { [cluster.kubeconfigEnv ?? "SHARED_KUBECONFIG"]: plane.kubeconfigFile };
}

async function variablesFor(spec: any, skip: TestContext["skip"]): Promise<Record<string, string>> {
  const clusters = [spec, ...Object.values<any>(spec.kueue?.workers ?? {})];
  const uses = (...platforms: string[]) =>
    clusters.some(({ cluster }) => platforms.includes(cluster.platform));
  const obstacle =
    (uses("kind") && (await kindObstacle())) ||
    (uses("aks", "openshift") && azureMissing) ||
    (uses("existing") && spec.cluster.stack === undefined && openShiftMissing);
  if (obstacle) skip(obstacle);
  const env = [
    uses("kind") && (await kindEngine()),
    uses("aks", "openshift") && (await azure()),
    uses("existing") && (await prepareExisting(spec)),
  ].filter((each) => each !== false);
  const folders = env.flatMap(({ PATH }: any) => PATH ?? []);
  return Object.assign({}, ...env, folders.length > 0 && { PATH: folders.join(path.delimiter) });
}

async function previewedUrns(example: Example, skip: TestContext["skip"]): Promise<string[]> {
  const { spec } = await readStackFile(example.file, { set: example.pr ? ["pr=12"] : [] });
  const env = await variablesFor(spec, skip);
  const isStandIn = await makeOffline(project, example, spec);
  const args = ["up", example.name, "--preview", "--json", ...(example.pr ? ["--pr", "12"] : [])];
  const { steps } = JSON.parse((await project.scalebed(args, { env })).stdout);
  return steps.map(({ urn }: any) => urn).filter((urn: string) => !isStandIn(urn));
}

function testEach(group: Example[]): void {
  test.concurrent.for(group)("$name keeps its URNs", async (example, { expect, skip }) => {
    const urns = await previewedUrns(example, skip);
    const list = path.join(LISTS, `${example.name}.txt`);
    let listed = (await readIfPresent(list))?.split("\n").filter(Boolean) ?? [];
    if (process.env.UPDATE_URNS) {
      listed = [...new Set([...listed, ...urns])].sort();
      await writeFile(list, `${listed.join("\n")}\n`);
    }

    expect(urns).toContainEqual(expect.stringContaining(":HandOver::"));
    expect(
      listed.filter((urn) => !urns.includes(urn)),
      `Users' stacks would lose these. Give a renamed resource an alias, then take its line out of ${list}`,
    ).toEqual([]);
    expect(
      urns.filter((urn) => !listed.includes(urn)),
      `These are new. List them with: ${UPDATE}`,
    ).toEqual([]);
  });
}

beforeAll(async () => {
  // With an empty mirror, a chart that has no stand-in fails instead of being downloaded.
  [plane, project] = await Promise.all([
    startTestCluster({ kwok: true }),
    Project.create({ SCALEBED_CHART_MIRROR: "no-charts" }),
  ]);
});

afterAll(async () => {
  try {
    await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  } finally {
    await Promise.all([project?.remove(), plane?.stop()]);
  }
});

test("each example has a list, and starts by saying what it is for", async () => {
  if (!process.env.UPDATE_URNS) {
    const lists = (await listIfPresent(LISTS)).sort();
    expect(lists, `Run: ${UPDATE}`).toEqual(examples.map(({ name }) => `${name}.txt`).sort());
  }
  for (const { file } of examples) expect(await readFile(file, "utf8"), file).toMatch(/^# \S/);
});

describe("with no KEDA on the standing cluster", () => {
  testEach(examples.filter(({ needsKeda }) => !needsKeda));
});

describe("with somebody else's KEDA there", () => {
  beforeAll(async () => {
    await standingCluster();
    await plane.client.create(namespace("keda"));
    await plane.client.create(kwokNode("for-keda"));
    await runKeda(plane, "keda");
  });

  testEach(examples.filter(({ needsKeda }) => needsKeda));
});
