import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "../../lib/host/folders";
import { run } from "../../lib/host/run";
import { ensureModuleFiles, ensureProgram } from "../../lib/host/tools";
import { RECENT_ETCD } from "../../lib/model/versions";
import { Project } from "../../test/support/project";
import { processesOf } from "../../test/support/scaling";
import { storedState } from "../../test/support/state";
import { ONE_NAMESPACE, oneNamespace, unchangedObjects } from "../baselines/plain-pulumi";
import { median, seconds, type Figure, type Scenario } from "../harness";

async function plainScript(project: Project): Promise<number> {
  const names = [RECENT_ETCD, "kube-apiserver", "kubectl", "keda-operator"] as const;
  const programs = await Promise.all(names.map(ensureProgram));
  const env = { PATH: [...programs.map(path.dirname), process.env.PATH].join(path.delimiter) };
  const kustomization = path.join(await ensureModuleFiles("keda"), "default");
  const manifests = await project.write(
    "keda.yaml",
    await run("kubectl", ["kustomize", kustomization], { env }),
  );
  const script = path.join(packageRoot(), "bench", "baselines", "local.sh");
  const folder = path.join(project.root, "plane");
  try {
    return await seconds(() => run(script, ["up", folder, manifests], { env }));
  } finally {
    await run(script, ["down", folder]);
  }
}

export async function residentMiB(project: Project): Promise<number> {
  const kiB = Object.values(await processesOf(project, "local")).map(({ pid }) =>
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]),
  );
  return kiB.reduce((sum, each) => sum + each) / 1024;
}

async function startUp(project: Project): Promise<Figure[]> {
  const typical = async (command: () => Promise<unknown>) => {
    const times = [];
    for (let i = 0; i < 7; i++) times.push(await seconds(command));
    return median(times);
  };
  const baseline = {
    what: "`node -e 0`",
    value: await typical(() => project.run("node", ["-e", "0"])),
  };
  const figures: Figure[] = [];
  for (const args of [["env", "local"], ["validate", "stacks/Pulumi.local.yaml"], ["--help"]]) {
    const value = await typical(() => project.scalebed(args));
    figures.push({ what: `\`${args[0]}\``, value, unit: "s", baseline, limit: 8 });
  }
  return figures;
}

export const scenario: Scenario = {
  async round() {
    const project = await Project.create();
    try {
      await project.useExample("local");
      const script = { what: "the plain script", value: await plainScript(project) };
      const up = await seconds(() => project.scalebed(["up", "local"]));
      await sleep(10_000);
      const memory = await residentMiB(project);
      const again = await seconds(() => project.scalebed(["up", "local"]));
      const kubeconfig = path.join(project.home, "stacks", "local", "kubeconfigs", "admin");
      const least = { what: ONE_NAMESPACE, value: await oneNamespace(kubeconfig) };
      const objects = await unchangedObjects(kubeconfig, await storedState(project, "local"));
      const commands = await startUp(project);
      const down = await seconds(() => project.scalebed(["down", "local"]));
      return [
        { what: "`up` of `local`", value: up, unit: "s", baseline: script, limit: 1.5 },
        { what: "`up` with no changes", value: again, unit: "s", baseline: least, limit: 1.7 },
        {
          what: "Plain Pulumi with the same objects and no changes",
          value: objects,
          unit: "s",
          baseline: least,
        },
        { what: "`down` of `local`", value: down, unit: "s", baseline: least, limit: 1.5 },
        {
          what: "An idle `local` cluster (resident memory)",
          value: memory,
          unit: "MiB",
          limit: 800,
        },
        ...commands,
      ];
    } finally {
      await project.remove();
    }
  },
};
