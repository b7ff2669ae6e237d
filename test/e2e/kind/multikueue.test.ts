import { expect, it, onTestFinished } from "vitest";
import { conditionOf } from "../../../lib/model/kube-object";
import { imageOf } from "../../../components/kueue/model/settings";
import { KindRig, kindObstacle } from "../../rig/kind";
import {
  JOB,
  linkOf,
  phasesOf,
  podSpec,
  queuedDeployment,
  queuedJob,
  workerOf,
} from "../../support/kueue";
import { Project } from "../../support/project";
import { clientOf } from "../../support/scaling";
import { notHeavy } from "../../support/skips";

const SOON = { timeout: 300_000, interval: 500 };

it(
  "a manager on kind runs a Job and a Deployment on a kind worker",
  { timeout: 1_500_000 },
  async ({ skip }) => {
    const obstacle = notHeavy || (await kindObstacle());
    if (obstacle) skip(obstacle);
    const rig = await KindRig.acquire();
    const project = await Project.create(rig.env);
    onTestFinished(async () => {
      await project.scalebed(["down", "kind"], { status: "any" });
      await project.remove();
      await rig.release();
    }, 300_000);

    await rig.provideImage(imageOf({})!, "kueue", "/manager");
    // The rig's etcd cannot serve streamed lists, without which the manager's watches on a worker end at once.
    const featureGates = rig.nodeImage ? { WatchList: false } : {};
    const cluster = { platform: "kind", nodeImage: rig.nodeImage, featureGates };
    await project.writeStack("kind", {
      cluster,
      keda: { mode: "none" },
      kueue: { workers: { east: { cluster: { ...cluster, images: [rig.busybox] } } } },
    });
    await project.scalebed(["up", "kind"]);
    const manager = clientOf(project, "kind");
    const worker = workerOf(project, "kind", "east");
    expect(worker.connection.server).toMatch(/^https:\/\/127\.0\.0\.1:/);
    const { clusters, users } = JSON.parse(await linkOf(manager, "east"));
    expect(clusters[0].cluster.server).toMatch(/^https:\/\/[\w-]+-control-plane:6443$/);
    expect(Object.keys(users[0].user)).toEqual(["token"]);

    const shell = (script: string) =>
      podSpec({ cpu: "50m" }, { image: rig.busybox, command: ["sh", "-c", script] });
    await manager.create(queuedJob("once", "default", shell("true")));
    await manager.create(queuedDeployment("web", "default", 2, shell("sleep 3600")));
    const job = { ...JOB, name: "once", namespace: "default" };
    await expect
      .poll(async () => conditionOf((await manager.get(job))!, "Complete")?.status, SOON)
      .toBe("True");
    await expect
      .poll(async () => Object.values(await phasesOf(worker, "web")), SOON)
      .toEqual(["Running", "Running"]);
    await project.pulumi("kind", ["preview", "--refresh", "--expect-no-changes", "--diff"]);
  },
);
