import { expect, test } from "vitest";
import { countGpus, gpuClaimsOf, gpuNodeOf } from "../../../../components/pools/model/gpu-count";
import { gpuVerdict } from "../../../../components/pools/model/gpu-verdict";
import { resolvePools, summarisePools } from "../../../../components/pools/model/pools";

const NVIDIA = "nvidia.com/gpu";

function node(
  name: string,
  allocatable: object,
  { labels = {}, spec = {}, ready = "True" } = {},
): any {
  const conditions = [{ type: "Ready", status: ready }];
  return {
    metadata: { name, labels },
    spec,
    status: { allocatable: { cpu: "8", ...allocatable }, conditions },
  };
}

const asking = (count: number, more = {}) => ({
  resources: { requests: { [NVIDIA]: String(count) } },
  ...more,
});

function pod(namespace: string, spec: object, phase = "Running"): any {
  return {
    metadata: { name: "pod", namespace },
    spec: { nodeName: "a", ...spec },
    status: { phase },
  };
}

function count(nodes: any[], pods: any[] = [], viewpoint = {}) {
  const inventory = { nodes: nodes.map(gpuNodeOf), claims: pods.flatMap(gpuClaimsOf) };
  return countGpus(inventory, { pools: {}, ...viewpoint });
}

const tainted = (key: string, effect = "NoSchedule") => ({
  spec: { taints: [{ key, value: "x", effect }] },
});

test("only nodes that can take pods count, and the rest are explained", () => {
  const nodes = [
    node("a", { [NVIDIA]: "1" }, tainted(NVIDIA)),
    node("b", { [NVIDIA]: "2" }, tainted("soft", "PreferNoSchedule")),
    node("c", { [NVIDIA]: "4" }, { spec: { unschedulable: true } }),
    node("d", { [NVIDIA]: "8" }, { ready: "Unknown" }),
    node("e", { [NVIDIA]: "16" }, tainted("dedicated")),
  ];
  const onCordoned = pod("other", { nodeName: "c", containers: [asking(4)] });
  expect(count(nodes, [onCordoned])).toMatchObject({
    total: 3,
    free: 3,
    leftOut: [
      { reason: "cordoned", gpus: 4 },
      { reason: "not ready", gpus: 8 },
      { reason: "tainted dedicated=x:NoSchedule", gpus: 16 },
    ],
  });
  expect(count(nodes, [], { tolerate: ["dedicated"] }).total).toBe(19);
});

test("requests add up as in Kubernetes, less the tenant's own and finished pods", () => {
  const pods = [
    pod("other", { containers: [asking(1), asking(1)], initContainers: [asking(3)] }),
    pod("other", {
      containers: [asking(1)],
      initContainers: [asking(1, { restartPolicy: "Always" })],
    }),
    pod("other", { containers: [asking(8)] }, "Succeeded"),
    pod("other", { nodeName: undefined, containers: [asking(100)] }, "Pending"),
    pod("e2e-pr-12", { containers: [asking(1)] }),
    pod("e2e-pr-1", { containers: [asking(2)] }),
  ];
  const figures = count([node("a", { [NVIDIA]: "8" })], pods, { ownNamespaces: ["e2e-pr-1"] });
  expect(figures).toMatchObject({ total: 8, allocated: 6, free: 2, waiting: 100 });
});

test("a node that lost a GPU takes none from its neighbour", () => {
  const nodes = [node("a", { [NVIDIA]: "1" }), node("b", { [NVIDIA]: "2" })];
  expect(count(nodes, [pod("other", { containers: [asking(2)] })]).free).toBe(2);
});

test("any vendor's GPUs are listed by model, with what pools could add", () => {
  const pools = summarisePools(
    resolvePools({
      big: { max: 3, gpu: { model: "h100", count: 2 }, taints: ["dedicated=x:NoSchedule"] },
      cold: { max: 1, gpu: { model: "t4" } },
      cpu: { max: 9 },
    }),
  );
  const labels = { "scalebed.dev/pool": "big", "nvidia.com/gpu.product": "NVIDIA-H100-NVL" };
  const nodes = [
    node("a", { [NVIDIA]: "2" }, { labels, ...tainted("dedicated") }),
    node("b", { "amd.com/gpu": "8" }, { labels: { "amd.com/gpu.product-name": "AMD-MI300X" } }),
    node("c", { "habana.ai/gaudi": "4" }, { labels: { "habana.ai/product.name": "Gaudi-2" } }),
    node("d", { "example.com/gpu": "1", "example.com/nic": "5" }),
  ];
  const rows = count(nodes, [], { pools }).models.map(({ model, total, growth }) => [
    model,
    total,
    growth,
  ]);
  expect(rows).toEqual([
    ["AMD-MI300X", 8, 0],
    ["Gaudi-2", 4, 0],
    ["NVIDIA-H100-NVL", 2, 4],
    ["Tesla-T4", 0, 1],
    ["unknown", 1, 0],
  ]);
});

test.each([
  [{ required: 4 }, "failed"],
  [{ required: 3, recommended: 4 }, "warning"],
  [{ required: 3, recommended: 3 }, "ok"],
])("with 2 free and 1 to come, %o is %s", (needs, status) => {
  const pools = summarisePools(resolvePools({ gpu: { max: 1, gpu: { model: "t4" } } }));
  expect(gpuVerdict(count([node("a", { [NVIDIA]: "2" })], [], { pools }), needs).status).toBe(
    status,
  );
});
