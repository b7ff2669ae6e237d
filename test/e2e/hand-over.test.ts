import { spawnSync } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { scalerOf } from "../../components/keda/model/scaled-objects";
import type { KubeClient } from "../../lib/kube/client";
import { HPA, SCALED_OBJECT } from "../../lib/model/scalers";
import { waitForReplicas } from "../../testing";
import { runFlagger } from "../support/flagger";
import { Project } from "../support/project";
import { clientOf } from "../support/scaling";
import { podSpec, workload } from "../support/workloads";

const namespace = "app";
const PATIENT = { timeout: 180_000, interval: 250 };
// Idle for all but a minute of the year: left to its defaults, KEDA would scale to 0 at once.
const triggers = [
  {
    type: "cron",
    metadata: { timezone: "UTC", start: "0 0 1 1 *", end: "1 0 1 1 *", desiredReplicas: 1 },
  },
];

const deployment = (name: string) => workload("Deployment", name, podSpec(), undefined, namespace);
const hpa = (name: string) => ({
  ...HPA,
  metadata: { name, namespace },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
    minReplicas: 3,
    maxReplicas: 5,
  },
});

let project: Project;
let client: KubeClient;
let kubeconfig: string;

async function configure(hpas: string[], scaledObjects: object) {
  const objects = [...["kept", "dropped", "plain"].map(deployment), ...hpas.map(hpa)];
  await project.writeStack("dev", {
    cluster: { platform: "local" },
    tenants: { app: { scaledObjects } },
    manifests: { app: { objects } },
  });
}

const liveHpa = (name: string) => client.get<any>({ ...HPA, namespace, name });

/** Watches every change of the Deployments, and gives the fewest replicas that each has had since. */
async function watchReplicas(): Promise<Record<string, number>> {
  const fewest: Record<string, number> = {};
  const url = await client.pathOf({ apiVersion: "apps/v1", kind: "Deployment", namespace });
  const stream = await client.connection.stream("GET", url, {
    query: { watch: "1" },
    timeoutMs: 900_000,
  });
  createInterface(stream)
    .on("error", () => undefined)
    .on("line", (line) => {
      const { metadata, spec } = JSON.parse(line).object;
      fewest[metadata.name] = Math.min(fewest[metadata.name] ?? Infinity, spec.replicas);
    });
  return fewest;
}

beforeAll(async () => {
  project = await Project.create();
  await configure(["kept", "dropped", "plain"], {});
  await project.scalebed(["up", "dev"]);
  client = clientOf(project, "dev");
  kubeconfig = path.join(project.home, "stacks", "dev", "kubeconfigs", "admin");
  for (const name of ["kept", "dropped"])
    await waitForReplicas({ name, namespace }, 3, { kubeconfig });
});
afterAll(() => project.remove());

describe("a ScaledObject and an HPA that an earlier up created", () => {
  it("is refused, with the remedy, when it does not name the HPA", async () => {
    await configure(["kept", "dropped", "plain"], { kept: { triggers } });
    const { stderr } = await project.scalebed(["up", "dev"], { status: 1 });
    expect(stderr).toContain("To take it over, set adoptHpa: kept");
    expect(await client.list({ ...SCALED_OBJECT, namespace })).toEqual([]);
  });

  it("takes it over with no dip, whether the program still declares it or not", async () => {
    const before = await Promise.all(["kept", "dropped"].map(liveHpa));
    const fewest = await watchReplicas();
    await configure(["kept"], {
      kept: { triggers, adoptHpa: "kept" },
      dropped: { triggers, adoptHpa: "dropped" },
    });
    await project.scalebed(["up", "dev"]);
    await project.pulumi("dev", ["up", "--yes", "--skip-preview", "--refresh"]);

    for (const { metadata } of before) {
      const after = await liveHpa(metadata.name);
      expect([after.metadata.uid, scalerOf(after)]).toEqual([metadata.uid, metadata.name]);
      expect(after.spec).toMatchObject({
        minReplicas: 3,
        maxReplicas: 5,
        metrics: [{ type: "External" }],
      });
    }
    expect(fewest).toMatchObject({ kept: 3, dropped: 3 });
    expect(await liveHpa("plain")).toBeUndefined();
    await project.pulumi("dev", ["preview", "--expect-no-changes"]);
  });

  it("is renamed in one up, and gives an HPA back to the program that declares it", async () => {
    const before = await Promise.all(["kept", "dropped"].map(liveHpa));
    const fewest = await watchReplicas();
    await configure(["kept"], {
      renamed: { triggers, adoptHpa: "dropped", scaleTargetRef: { name: "dropped" } },
    });
    await project.scalebed(["up", "dev"]);

    const [kept, dropped] = await Promise.all(["kept", "dropped"].map(liveHpa));
    expect([kept, dropped].map(({ metadata }) => metadata.uid)).toEqual(
      before.map(({ metadata }) => metadata.uid),
    );
    expect([kept, dropped].map(scalerOf)).toEqual([undefined, "renamed"]);
    expect(kept.spec.metrics).not.toContainEqual(expect.objectContaining({ type: "External" }));
    expect(fewest).toMatchObject({ kept: 3, dropped: 3 });
  });
});

describe("a ScaledObject that KEDA does not accept", () => {
  const adopted = {
    kept: { triggers, adoptHpa: "kept" },
    dropped: { triggers, adoptHpa: "dropped" },
  };
  const declare = (trigger: object) =>
    configure(["kept"], { ...adopted, plain: { triggers: [trigger] } });

  it("fails up and check with KEDA's reason, but only warns of a source that is down", async () => {
    const { desiredReplicas, ...window } = triggers[0]!.metadata;
    await declare({ type: "cron", metadata: { ...window, desiredReplica: desiredReplicas } });
    const reason = /ScaledObject app\/plain.*error parsing cron metadata.*desiredReplicas/;

    expect((await project.scalebed(["up", "dev"], { status: 1 })).stderr).toMatch(reason);
    expect((await project.scalebed(["check", "dev"], { status: 3 })).stdout).toMatch(reason);

    await declare({ type: "redis", metadata: { listName: "jobs" } });
    // KEDA quotes the address, so this also shows that what it says is masked.
    const address = "scalebed:tenants.app.scaledObjects.plain.triggers[0].metadata.address";
    await project.pulumi("dev", ["config", "set", "--secret", "--path", address, "127.0.0.1:1"]);
    const refused = /warning.* ScaledObject app\/plain.*dial tcp \[secret\].*connection refused/;

    expect((await project.scalebed(["up", "dev"])).stderr).toMatch(refused);
    expect((await project.scalebed(["check", "dev"])).stdout).toMatch(refused);
  });
});

describe("a Canary under the real Flagger", () => {
  it("moves from an HPA to a ScaledObject, which adopts its -primary HPA", async ({
    skip,
    onTestFinished,
  }) => {
    const isolated =
      spawnSync("unshare", ["--user", "--map-root-user", "--net", "ip", "link"]).status === 0;
    if (!isolated) skip("needs unshare, ip and the right to make a network namespace");
    onTestFinished(await runFlagger(project.root, kubeconfig));
    const canary = {
      apiVersion: "flagger.app/v1beta1",
      kind: "Canary",
      metadata: { name: "web", namespace },
    };
    await client.create(deployment("web"));
    await client.create(hpa("web"));
    await client.create({
      ...canary,
      spec: {
        targetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
        autoscalerRef: { ...HPA, name: "web" },
        service: { port: 80 },
        analysis: { interval: "1s", iterations: 1, threshold: 5 },
      },
    });
    const ref = { ...canary, ...canary.metadata };
    await expect
      .poll(async () => (await client.get<any>(ref)).status?.phase, PATIENT)
      .toBe("Initialized");
    await waitForReplicas({ name: "web-primary", namespace }, 3, { kubeconfig });
    const { uid } = (await liveHpa("web-primary")).metadata;
    const fewest = await watchReplicas();

    const adopt = (name: string) => [name, { triggers, adoptHpa: name }];
    await configure(["kept"], Object.fromEntries(["kept", "dropped", "web"].map(adopt)));
    await project.scalebed(["up", "dev"]);
    await client.patch(ref, { spec: { autoscalerRef: { ...SCALED_OBJECT, name: "web" } } });

    await expect
      .poll(async () => scalerOf(await liveHpa("web-primary")), PATIENT)
      .toBe("web-primary");
    expect((await liveHpa("web-primary")).metadata.uid).toBe(uid);
    expect(fewest["web-primary"]).toBe(3);
  });
});
