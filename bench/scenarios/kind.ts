import { readFile } from "node:fs/promises";
import path from "node:path";
import { NODE_IMAGES } from "../../components/platforms/kind/model/config";
import { packageRoot } from "../../lib/host/folders";
import { ensureProgram } from "../../lib/host/tools";
import { KubeClient, refOf } from "../../lib/kube/client";
import { KEDA_MODULE_VERSION } from "../../lib/model/versions";
import { kindObstacle, KindRig } from "../../test/rig/kind";
import { gpuPodSpec, runningPod, untilNodeIsGone } from "../../test/rig/kind/pods";
import { Project } from "../../test/support/project";
import { seconds, type Figure, type Scenario } from "../harness";

const gpu = { model: "h100", count: 2 };

/** The archive of KEDA's images is made before the clock starts, which favours the script. */
async function plainScript(rig: KindRig, project: Project, images: string[]): Promise<number> {
  const name = `baseline-${process.pid}`;
  const archive = path.join(project.root, "keda.tar");
  await rig.docker("save", "--output", archive, ...images);
  const programs = await Promise.all((["kind", "kubectl", "helm"] as const).map(ensureProgram));
  const env = {
    PATH: [...programs.map(path.dirname), project.env.PATH].join(path.delimiter),
    KUBECONFIG: path.join(project.root, "baseline.kubeconfig"),
  };
  const script = path.join(packageRoot(), "bench", "baselines", "kind.sh");
  const chart = `${process.env.SCALEBED_CHART_MIRROR}/keda-${KEDA_MODULE_VERSION}.tgz`;
  const args = [name, rig.nodeImage ?? NODE_IMAGES["1.34"], chart, archive];
  try {
    return await seconds(() => project.run(script, args, { env }));
  } finally {
    await project.run("kind", ["delete", "cluster", "--name", name], { env });
  }
}

/** Times `up`, hands its outputs to `use`, and takes the stack down. */
async function withStack(
  project: Project,
  sections: Record<string, unknown>,
  use?: (outputs: any) => Promise<void>,
): Promise<number> {
  const stack = `bench-${process.pid}`;
  await project.writeStack(stack, sections);
  try {
    let stdout = "";
    const took = await seconds(
      async () => ({ stdout } = await project.scalebed(["up", stack, "--json"])),
    );
    await use?.(JSON.parse(stdout).outputs);
    return took;
  } finally {
    await project.scalebed(["down", stack]);
  }
}

/** Seconds from creating a pod to its container running, on a pool at zero. It leaves the pool so. */
async function wake(outputs: any, image: string): Promise<number> {
  const client = new KubeClient(await readFile(outputs.kubeconfig, "utf8"));
  const metadata = { name: "wake", namespace: "default", labels: { app: "wake" } };
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: gpuPodSpec(outputs.pools.gpu, image),
  };
  let node = "";
  const took = await seconds(async () => {
    await client.create(pod);
    node = (await runningPod(client, "wake")).spec.nodeName;
  });
  await client.delete(refOf(pod));
  await untilNodeIsGone(client, node);
  return took;
}

async function measure(rig: KindRig, project: Project): Promise<Figure[]> {
  const baseline = await plainScript(rig, project, await rig.provideKedaImages());
  const cluster = { platform: "kind", nodeImage: rig.nodeImage };
  const figures: Figure[] = [
    {
      what: "`up` of `kind` with KEDA and two workers",
      value: await withStack(project, {
        cluster: { ...cluster, pools: { gpu: { min: 2, max: 2, gpu } } },
      }),
      unit: "s",
      baseline: { what: "kind and Helm by script", value: baseline },
      limit: 0.55,
    },
  ];
  const elastic = { images: [rig.busybox], scaleDownAfter: "1s", pools: { gpu: { max: 1, gpu } } };
  await withStack(
    project,
    { cluster: { ...cluster, ...elastic }, keda: { mode: "none" } },
    async (outputs) => {
      for (const when of ["for the first time", "again"]) {
        const what = `A pending pod runs on a kind worker that wakes ${when}`;
        figures.push({ what, value: await wake(outputs, rig.busybox), unit: "s", limit: 10 });
      }
    },
  );
  return figures;
}

export const scenario: Scenario = {
  async obstacle() {
    if (process.env.SCALEBED_CHART_MIRROR) return kindObstacle();
    return "the baseline installs KEDA's chart from SCALEBED_CHART_MIRROR, which is not set";
  },

  async round() {
    const rig = await KindRig.acquire();
    const project = await Project.create(rig.env);
    try {
      return await measure(rig, project);
    } finally {
      await project.remove();
      await rig.release();
    }
  },
};
