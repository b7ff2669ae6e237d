import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type {
  KindClusterSpec,
  RunningKindCluster,
} from "../../../components/platforms/kind/host/create";
import { readHandle, saveHandle } from "../../../components/platforms/kind/host/record";
import { removeKindLeftovers } from "../../../components/platforms/kind/host/remove";
import { NODE_IMAGES } from "../../../components/platforms/kind/model/config";
import { lifecycle } from "../../../components/platforms/kind/resources/kind-cluster";
import { cacheFolder, compiledScript } from "../../../lib/host/folders";
import { KubeClient } from "../../../lib/kube/client";
import { kindObstacle, KindRig } from "../../rig/kind";

const ZERO_HPA = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "zero", namespace: "default" },
  spec: {
    minReplicas: 0,
    maxReplicas: 1,
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "absent" },
    metrics: [
      {
        type: "External",
        external: { metric: { name: "queue" }, target: { type: "Value", value: 1 } },
      },
    ],
  },
};

// The steps share three clusters, and run in order.
describe("kind clusters side by side", () => {
  const prefix = `test-${randomUUID().slice(0, 8)}`;
  let obstacle: string | undefined;
  let rig: KindRig;
  let home: string;
  let specs: KindClusterSpec[];
  let clusters: RunningKindCluster[];

  const specOf = (id: string, changes: Partial<KindClusterSpec> = {}): KindClusterSpec => ({
    folder: path.join(home, "clusters", id),
    name: `${prefix}-${id}`,
    kubernetesVersion: "1.34",
    nodeImage: rig.nodeImage ?? NODE_IMAGES["1.34"],
    featureGates: { HPAScaleToZero: true },
    kubeadmPatches: [],
    workers: [],
    earlyLoads: [],
    ...changes,
  });
  const containers = async () =>
    (await rig.docker("ps", "-aq", `--filter=name=${prefix}`)).split("\n").filter(Boolean);
  const inspect = (index: number) => lifecycle.inspect!(specs[index], clusters[index]);

  beforeAll(async () => {
    obstacle = await kindObstacle();
    if (obstacle) return;
    rig = await KindRig.acquire();
    home = await mkdtemp(path.join(os.tmpdir(), "scalebed-kind-"));
    await mkdir(path.join(home, ".kube"));
    await writeFile(path.join(home, ".kube", "config"), "# the user's own\n");
    await writeFile(path.join(home, ".kube", "config.lock"), "");
    const DOCKER_CONFIG = process.env.DOCKER_CONFIG ?? path.join(os.homedir(), ".docker");
    Object.assign(
      process.env,
      { DOCKER_CONFIG, SCALEBED_CACHE: cacheFolder(), HOME: home },
      rig.env,
    );
    delete process.env.KUBECONFIG;
    specs = [
      specOf("a"),
      specOf("b", { featureGates: { HPAScaleToZero: false } }),
      specOf("c", {
        featureGates: { HPAScaleToZero: true, HPAConfigurableTolerance: true },
        kubeadmPatches: [{ kind: "KubeletConfiguration", maxPods: 42 }],
      }),
    ];
  });

  beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

  afterAll(async () => {
    if (!rig) return;
    try {
      for (const { folder } of specs) await removeKindLeftovers(folder);
      await rm(home, { recursive: true });
    } finally {
      await rig.release();
    }
  });

  test("an unknown feature gate is refused before there is a container", async () => {
    const spec = specOf("gate", { featureGates: { NoSuchGate: true } });
    await expect(lifecycle.create(spec)).rejects.toThrow(/unrecognized feature gate: NoSuchGate/);
    expect(await containers()).toEqual([]);
  });

  test("a creation that kubeadm refuses says why, and leaves no container", async () => {
    const kubeadmPatches = [
      { kind: "ClusterConfiguration", networking: { serviceSubnet: "nonsense" } },
    ];
    const failure = await lifecycle
      .create(specOf("patch", { kubeadmPatches }))
      .catch((error) => error);
    expect(failure.message).toMatch(/kind could not create[^]*nonsense/);
    expect(failure.message.split("\n").length).toBeLessThan(10);
    expect(await containers()).toEqual([]);
  });

  test("three come at once, one of them over what a killed run left", async () => {
    const script = "require(process.argv[1]).createKindCluster(JSON.parse(process.argv[2]))";
    const args = [
      "-e",
      script,
      compiledScript("components/platforms/kind/host/create"),
      JSON.stringify(specs[0]),
    ];
    const killed = execa(process.execPath, args, { reject: false });
    await expect.poll(containers, { timeout: 300_000, interval: 200 }).toHaveLength(1);
    killed.kill("SIGKILL");
    await killed;
    const [leftover] = await containers();

    clusters = await Promise.all(specs.map((spec) => lifecycle.create(spec)));
    expect(await containers()).toHaveLength(3);
    expect(await containers()).not.toContain(leftover);
    for (const index of specs.keys()) expect(await inspect(index)).toBeUndefined();
  });

  test("feature gates and kubeadm patches take effect", async () => {
    const [a, b, c] = clusters.map(({ kubeconfig }) => new KubeClient(kubeconfig));
    await a.create(ZERO_HPA);
    await expect(b.create(ZERO_HPA)).rejects.toThrow(/minReplicas/);
    const [node] = await c.list<any>({ apiVersion: "v1", kind: "Node" });
    expect(node.status.capacity.pods).toBe("42");
    expect(node.spec.taints ?? []).not.toContainEqual(
      expect.objectContaining({ key: "node-role.kubernetes.io/control-plane" }),
    );
  });

  test("one reaches another at its internal address, with a valid certificate", async () => {
    const [from, to] = specs.map(({ name }) => `${name}-control-plane`);
    const kubectl = [
      "kubectl",
      "--kubeconfig=/dev/stdin",
      `--server=https://${to}:6443`,
      "get",
      "nodes",
      "-oname",
    ];
    const { stdout } = await execa("docker", ["exec", "-i", from, ...kubectl], {
      input: clusters[1].kubeconfig,
    });
    expect(stdout).toBe(`node/${to}`);
  });

  test("another owner's cluster of the same name is neither adopted nor deleted", async () => {
    const rival = specOf("rival", { name: specs[0].name });
    const stale = { ...clusters[0].handle, folder: rival.folder, ownerMark: "/scalebed/earlier" };
    await saveHandle(stale);
    await expect(lifecycle.create(rival)).rejects.toThrow(/that this stack did not create/);
    expect(await lifecycle.inspect!(rival, { ...clusters[0], handle: stale })).toMatchObject({
      replace: true,
    });
    await lifecycle.delete!(rival, { ...clusters[0], handle: stale });
    expect(await inspect(0)).toBeUndefined();
  });

  test("an engine that cannot be asked is an error, and the record stays", async () => {
    const { handle } = clusters[0];
    const variables = { DOCKER_HOST: `unix://${home}/absent.sock` };
    const cut = { ...clusters[0], handle: { ...handle, engine: { ...handle.engine, variables } } };
    await expect(lifecycle.inspect!(specs[0], cut)).rejects.toThrow(/Cannot tell whether/);
    await expect(lifecycle.delete!(specs[0], cut)).rejects.toThrow(/Cannot tell whether/);
    expect(await readHandle(handle.folder)).toEqual(handle);
  });

  test("a stopped cluster and a deleted one are to be replaced", async () => {
    const [, stopped, deleted] = specs.map(({ name }) => `${name}-control-plane`);
    await rig.docker("stop", "-t0", stopped);
    await rig.docker("rm", "-fv", deleted);
    expect(await inspect(1)).toEqual({ description: `not running: ${stopped}`, replace: true });
    expect(await inspect(2)).toEqual({ description: `deleted: ${deleted}`, replace: true });
  });

  test("all go at once, and the user's kubeconfig is as it was", async () => {
    await Promise.all(specs.map((spec, index) => lifecycle.delete!(spec, clusters[index])));
    expect(await containers()).toEqual([]);
    for (const { folder } of specs) expect(await readHandle(folder)).toBeUndefined();
    expect(await readdir(path.join(home, ".kube"))).toEqual(["config", "config.lock"]);
    expect(await readFile(path.join(home, ".kube", "config"), "utf8")).toBe("# the user's own\n");
  });
});
