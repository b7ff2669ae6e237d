import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { compiledScript } from "../../lib/host/folders";
import { isAlive } from "../../lib/host/process-identity";
import { Project } from "../support/project";
import { clientOf, crash, processesOf, scaleWithKeda } from "../support/scaling";

let project: Project;
const git = async (...args: string[]) => (await project.run("git", args)).stdout;

beforeAll(async () => {
  project = await Project.create();
  await project.useExample("local");
  await project.write(".gitignore", ".scalebed/\nnode_modules\n");
  await git("init", "-q");
  await git("add", ".");
});
afterAll(() => project.remove());

describe("the example stack local", () => {
  it("shows KEDA and a GPU pool going from zero and back, as npm start does", async () => {
    const { stdout } = await project.run(process.execPath, [compiledScript("demo/main")]);
    const states = stdout
      .match(/replicas \d+ +running \d+ +gpu nodes \d+/g)!
      .map((s) => s.match(/\d+/g)!.join());
    expect([states[0], states.at(-1)]).toEqual(["0,0,0", "0,0,0"]);
    expect(states).toContain("3,3,2");
    expect(stdout).toContain(`Kubeconfig: ${project.home}`);
  });

  it("is the same stack to plain pulumi and kubectl, with nothing to change", async () => {
    await project.pulumi("local", ["refresh", "--yes", "--skip-preview"]);
    await project.pulumi("local", ["up", "--yes", "--expect-no-changes"]);
    const { stdout } = await project.inShell("local", ["kubectl", "get", "nodes", "-o", "name"]);
    expect(stdout).toMatch(/^node\/\S*system\S*$/);
  });

  it("exports its outputs, the kubeconfig as a secret", async () => {
    const { stdout } = await project.pulumi("local", ["stack", "output", "--json"]);
    expect(JSON.parse(stdout)).toMatchObject({
      azure: null,
      expiresAt: null,
      kubeconfig: "[secret]",
      platform: "local",
      kubernetesVersion: "1.34",
      keda: { version: "2.19.0", namespace: "keda-system", managedBy: "scalebed" },
      capabilities: { hpaScaleToZero: true, podsExecute: false, realGpus: false },
      pools: { cpu: { min: 0, max: 3 }, gpu: { max: 2, gpu: { resource: "nvidia.com/gpu" } } },
    });
  });

  it("keeps its files private, and leaves the work tree clean", async () => {
    expect(statSync(project.home).mode & 0o077).toBe(0);
    expect(await git("diff", "--name-only")).toBe("");
    expect(await git("ls-files", "--others", "--exclude-standard")).toBe("");
  });

  it("keeps the cluster when a pool is edited, and restarts a KEDA process that died", async () => {
    const before = await processesOf(project, "local");
    await crash([before["keda-operator"]]);
    await project.scalebed(["up", "local", "--set", "cluster.pools.gpu.min=1"]);
    expect((await processesOf(project, "local")).etcd).toEqual(before.etcd);
    const client = clientOf(project, "local");
    const nodes = await client.list({
      apiVersion: "v1",
      kind: "Node",
      labelSelector: "scalebed.dev/pool=gpu",
    });
    expect(nodes).toHaveLength(1);
    await scaleWithKeda(client, "default", "after-restart");
  });

  it("comes back after a reboot", async () => {
    await crash(Object.values(await processesOf(project, "local")));
    await project.scalebed(["up", "local"]);
    await scaleWithKeda(clientOf(project, "local"), "default", "after-reboot");
  });

  it("leaves no process or file after pulumi destroy and down, with a ScaledObject still there", async () => {
    const processes = Object.values(await processesOf(project, "local"));
    await project.pulumi("local", ["destroy", "--yes", "--skip-preview"]);
    expect(processes).toHaveLength(10);
    expect(processes.filter(isAlive)).toEqual([]);
    await project.scalebed(["down", "local"]);
    expect(readdirSync(path.join(project.home, "stacks"))).toEqual([]);
  });
});
