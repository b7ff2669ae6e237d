import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Daemons } from "../../lib/host/daemons";
import { KubeClient } from "../../lib/kube/client";
import { POD } from "../../lib/model/pod";
import { JOB, kueueKind, phasesOf, podSpec, QUEUED, queuedJob, workerOf } from "../support/kueue";
import { Project } from "../support/project";
import { clientOf, crash } from "../support/scaling";
import { notHeavy, unless } from "../support/skips";

const STACK = "changes";
const SOON = { timeout: 120_000, interval: 100 };
const JOB_SET = { apiVersion: "jobset.x-k8s.io/v1alpha2", kind: "JobSet" };

// Five runs of the engine, each over two clusters.
describe("MultiKueue as its stack changes", unless(notHeavy), () => {
  const frameworks = ["batch/job", "pod", "jobset.x-k8s.io/jobset"];
  const workers = { east: { cluster: { platform: "local" } } };
  let project: Project;
  const up = async (kueue?: object, status = 0) => {
    await project.writeStack(STACK, { cluster: { platform: "local" }, ...(kueue && { kueue }) });
    return project.scalebed(["up", STACK], { status });
  };
  const folderOf = (cluster: string) =>
    path.join(project.home, "stacks", STACK, "clusters", cluster);
  const recorded = (cluster: string, name: string) =>
    JSON.parse(readFileSync(new Daemons(folderOf(cluster)).recordFile(name), "utf8"));

  beforeAll(async () => void (project = await Project.create()));
  afterAll(() => project.remove());

  it("dispatches a framework whose CRD it brought, beside KEDA", async () => {
    await up({ frameworks, workers });
    await clientOf(project, STACK).create({
      ...JOB_SET,
      metadata: { name: "set", namespace: "default", labels: QUEUED },
      spec: {
        replicatedJobs: [{ name: "a", replicas: 1, template: { spec: queuedJob("", "").spec } }],
      },
    });
    await expect.poll(() => workerOf(project, STACK, "east").list(JOB_SET), SOON).toHaveLength(1);
    await clientOf(project, STACK).delete({ ...JOB_SET, name: "set", namespace: "default" });
  });

  it("works again after a worker's cluster and the manager's Kueue have died", async () => {
    await crash([
      recorded("worker-east", "etcd"),
      recorded("worker-east", "kube-apiserver"),
      recorded("cluster", "kueue"),
    ]);
    await up({ frameworks, workers });
    await clientOf(project, STACK).create({
      ...POD,
      metadata: { name: "stays", namespace: "default", labels: { ...QUEUED, app: "stays" } },
      spec: podSpec(),
    });
    await expect
      .poll(() => phasesOf(workerOf(project, STACK, "east"), "stays"), SOON)
      .toEqual({ stays: "Running" });
  });

  it("gives one kubeconfig for both clusters, and no queues, with wiring none", async () => {
    await up({ frameworks, workers, wiring: "none" });
    const { kubeconfig, kueue, workers: kubeconfigs } = await project.outputs(STACK);
    const clients = kueue.suiteClusters.map(
      (name: string) =>
        new KubeClient(
          JSON.stringify({ ...JSON.parse(kubeconfig), "current-context": `kind-${name}` }),
        ),
    );
    expect(clients.map(({ connection }: KubeClient) => connection.server)).toEqual(
      [kubeconfig, kubeconfigs.east].map((text) => new KubeClient(text).connection.server),
    );
    for (const client of clients) expect(await client.list(kueueKind("ClusterQueue"))).toEqual([]);
  });

  it("keeps Kueue while a Job waits for it, and then removes it whole", async () => {
    const manager = clientOf(project, STACK);
    await manager.delete({ ...POD, name: "stays", namespace: "default" });
    await manager.create(queuedJob("waits", "default"));
    expect((await up(undefined, 1)).stderr).toMatch(
      /Removing Kueue would delete .*Workload default\/job-waits/,
    );
    await manager.delete({ ...JOB, name: "waits", namespace: "default" });
    await up();
    expect(
      await manager.get({ apiVersion: "v1", kind: "Namespace", name: "kueue-system" }),
    ).toBeUndefined();
    expect(await new Daemons(folderOf("cluster")).names()).not.toContain("kueue");
  });
});
