import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { releaseGpus, resumeGpuUsers } from "../../../components/pools/live/gpu-release";
import { inferencePoolGroup } from "../../../components/suites/live/inference-pools";
import { waitForPoolNodes, waitForReplicas } from "../../../testing";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { workload } from "../../support/workloads";

let cluster: TestCluster;
const namespace = "default";
const GPU = {
  containers: [{ name: "c", image: "i", resources: { limits: { "amd.com/gpu": 1 } } }],
};
const CPU = { containers: [{ name: "c", image: "i" }] };

async function serve(group: string, version: string, kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  await cluster.client.create({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.${group}`,
      annotations: { "api-approved.kubernetes.io": "unapproved" },
    },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
  const served = { apiVersion: `${group}/${version}`, kind };
  await expect.poll(() => cluster.client.resourceFor(served), { timeout: 30_000 }).toBeDefined();
  return served;
}

const deployment = (name: string, spec: object) => workload("Deployment", name, spec, 2);
const get = (apiVersion: string, kind: string, name: string) =>
  cluster.client.get<any>({ apiVersion, kind, name, namespace });
const pods = () => cluster.client.list({ apiVersion: "v1", kind: "Pod", namespace });

beforeAll(async () => {
  cluster = await startTestCluster();
});
afterAll(() => cluster.stop());

describe("releasing a namespace's GPUs", () => {
  it("stops whatever uses them and nothing else, and can be undone", async () => {
    const { client } = cluster;
    const scaledObject = await serve("keda.sh", "v1alpha1", "ScaledObject");
    for (const [name, spec] of Object.entries({ model: GPU, gateway: CPU })) {
      await client.create(deployment(name, spec));
      await client.create({
        ...scaledObject,
        metadata: { name, namespace },
        spec: { scaleTargetRef: { name } },
      });
    }
    const template = { spec: { ...GPU, restartPolicy: "Never" } };
    await client.create({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "train", namespace },
      spec: { template },
    });
    await client.create({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "bare", namespace },
      spec: GPU,
    });
    await expect.poll(pods, { timeout: 30_000 }).toHaveLength(6);

    const stopped = await releaseGpus(client, namespace);
    expect(stopped[0]).toBe("ScaledObject default/model");
    expect(stopped.slice(1).sort()).toEqual([
      "Deployment default/model",
      "Job default/train",
      "Pod default/bare",
    ]);
    const paused = async () =>
      (await get("keda.sh/v1alpha1", "ScaledObject", "model")).metadata.annotations;
    expect(await paused()).toEqual({ "autoscaling.keda.sh/paused-replicas": "0" });
    expect((await get("apps/v1", "Deployment", "gateway")).spec.replicas).toBe(2);

    await resumeGpuUsers(client, namespace);
    expect((await paused()) ?? {}).toEqual({});
    expect((await get("apps/v1", "Deployment", "model")).spec.replicas).toBe(2);
    expect((await get("batch/v1", "Job", "train")).spec.suspend).toBe(false);
  });
});

describe("a wait that times out", () => {
  it("says why the pods or the nodes are not there", async () => {
    const options = { kubeconfig: cluster.kubeconfigFile, timeout: "300ms" };
    await expect(waitForReplicas({ name: "gateway" }, 2, options)).rejects.toThrow(
      /default\/gateway: it wants 2, has 2, and 0 are ready\n.*Pod default\/gateway-.*not scheduled/,
    );
    await expect(waitForPoolNodes("gpu", 1, options)).rejects.toThrow(
      /pool gpu: it has 0[^]*not scheduled/,
    );
    await waitForPoolNodes("gpu", 0, options);
  });
});

describe("the InferencePools' group", () => {
  it("is that of live instances, in the namespace before the cluster, and can be waited for", async () => {
    const { client } = cluster;
    const once = { tries: 1, intervalMs: 0 };
    const stable = await serve("inference.networking.k8s.io", "v1", "InferencePool");
    const early = await serve("inference.networking.x-k8s.io", "v1alpha2", "InferencePool");
    expect(await inferencePoolGroup(client, namespace, once)).toBeUndefined();

    const waiting = inferencePoolGroup(client, namespace, { tries: 300, intervalMs: 100 });
    await new Promise((resolve) => setTimeout(resolve, 300));
    await client.create({ ...stable, metadata: { name: "theirs", namespace: "kube-public" } });
    expect(await waiting).toBe("inference.networking.k8s.io");

    await client.create({ ...early, metadata: { name: "ours", namespace } });
    expect(await inferencePoolGroup(client, namespace, once)).toBe("inference.networking.x-k8s.io");
  });
});
