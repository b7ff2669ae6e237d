// What every autoscaler must do with the emulated cloud. Each scenario has pools of its own.
import type { PoolArgs } from "../../components/core/model/cluster-profile";
import type { Stage } from "./autoscaler-stage";

export interface Scenario {
  title: string;
  pools: Record<string, PoolArgs>;
  play(stage: Stage): Promise<void>;
  /** How many nodes each pool had made by the end, so that one too many shows even if it went again. */
  made: Record<string, number>;
  /** The same for the real autoscaler, where it is known to differ. docs/cluster-autoscaler.md says why. */
  madeByReal?: Record<string, number>;
}

const ZONE = "topology.kubernetes.io/zone";
const NVIDIA = { tolerations: [{ key: "nvidia.com/gpu", operator: "Exists" }] };

/** A pod of 3 CPUs wastes less of the first, so that one is chosen while it works. */
const SMALL_AND_LARGE = {
  small: { max: 2, size: { cpu: "4" } },
  large: { max: 2, size: { cpu: "16" } },
};

/** The real autoscaler holds back every scale-up while a GPU pod is new, so this one plays alone. */
export const GPU_SCENARIO: Scenario = {
  title: "each pod wakes the pool with its GPU model",
  pools: {
    h100: { max: 3, gpu: { model: "h100", count: 2 } },
    a100: { max: 3, gpu: { model: "a100" } },
    t4: { max: 3, gpu: { model: "t4" } },
    amd: { max: 3, gpu: { model: "mi300x", taint: false } },
  },
  async play(stage) {
    const onModel = (product: string) => ({
      ...NVIDIA,
      nodeSelector: { "nvidia.com/gpu.product": product },
    });
    await stage.deploy("hopper", 3, { "nvidia.com/gpu": 1 }, onModel("NVIDIA-H100-SXM5-80GB"));
    await stage.deploy("ampere", 1, { "nvidia.com/gpu": 1 }, onModel("NVIDIA-A100-PCIE-80GB"));
    await stage.deploy("instinct", 1, { "amd.com/gpu": 1 });
    await stage.until({ running: 5, nodes: { h100: 2, a100: 1, amd: 1 } });
  },
  made: { h100: 2, a100: 1, amd: 1 },
};

export const SCENARIOS: Scenario[] = [
  {
    title: "a pool grows from zero, and returns to it",
    pools: { cpu: { max: 5 } },
    async play(stage) {
      await stage.deploy("app", 5, { cpu: 3 });
      await stage.until({ running: 5, nodes: { cpu: 3 } });
      await stage.scale("app", 0);
      await stage.until({ running: 0, nodes: {} });
    },
    made: { cpu: 3 },
  },
  {
    title: "a pool stays between its min and its max",
    pools: { cpu: { min: 1, max: 2 } },
    async play(stage) {
      await stage.deploy("app", 3, { cpu: 5 });
      await stage.until({ running: 2, nodes: { cpu: 2 } });
      await stage.untilRefused("app", /max node group size reached/);
      await stage.scale("app", 0);
      await stage.until({ running: 0, nodes: { cpu: 1 } });
    },
    made: { cpu: 2 },
  },
  {
    title: "a slow node is ordered once",
    pools: { slow: { max: 3, bootTime: "4s" } },
    async play(stage) {
      await stage.deploy("app", 1, { cpu: 5 });
      await stage.until({ running: 1, nodes: { slow: 1 } });
    },
    made: { slow: 1 },
  },
  {
    title: "only a pod that tolerates a pool's taint wakes it",
    pools: { kept: { max: 2, taints: ["team=ml:NoSchedule"] } },
    async play(stage) {
      await stage.deploy("stranger", 1, { cpu: 5 });
      await stage.untilRefused("stranger", /untolerated taint/);
      await stage.deploy("member", 1, { cpu: 5 }, { tolerations: [{ key: "team", value: "ml" }] });
      await stage.until({ running: 1, nodes: { kept: 1 } });
    },
    made: { kept: 1 },
  },
  {
    title: "three replicas that spread over zones get one node in each",
    pools: Object.fromEntries(
      ["a", "b", "c"].map((zone) => [zone, { max: 3, labels: { [ZONE]: zone } }]),
    ),
    async play(stage) {
      const spread = {
        topologyKey: ZONE,
        maxSkew: 1,
        minDomains: 3,
        whenUnsatisfiable: "DoNotSchedule",
        labelSelector: { matchLabels: { app: "app" } },
      };
      await stage.deploy("app", 3, { cpu: 1 }, { topologySpreadConstraints: [spread] });
      await stage.until({ running: 3, nodes: { a: 1, b: 1, c: 1 } });
    },
    made: { a: 1, b: 1, c: 1 },
  },
  {
    title: "a pod below the priority cut-off wakes no pool, and one at it does",
    pools: { cpu: { max: 3 } },
    async play(stage) {
      await stage.deploy("expendable", 1, { cpu: 8 }, await stage.priority(-11));
      await stage.deploy("low", 1, { cpu: 8 }, await stage.priority(-10));
      await stage.until({ running: 1, nodes: { cpu: 1 } });
      await stage.scale("low", 0);
      // Nor does it keep the node that it then takes.
      await stage.until({ running: 0, nodes: {} });
    },
    made: { cpu: 1 },
  },
  {
    title: "a placeholder that is preempted gets a new node",
    pools: { cpu: { max: 3 } },
    async play(stage) {
      await stage.deploy("placeholder", 1, { cpu: 5 }, await stage.priority(-1));
      await stage.until({ running: 1, nodes: { cpu: 1 } });
      await stage.deploy("app", 1, { cpu: 5 });
      await stage.until({ running: 2, nodes: { cpu: 2 } });
    },
    made: { cpu: 2 },
  },
  {
    title: "quota: another pool takes the pod",
    pools: SMALL_AND_LARGE,
    async play(stage) {
      await stage.fault("small", "quota");
      await stage.deploy("app", 1, { cpu: 3 });
      await Promise.all([
        stage.untilBackoff("small", /quota/i),
        stage.until({ running: 1, nodes: { large: 1 } }),
      ]);
    },
    made: { large: 1 },
  },
  {
    title: "quota: the pool is tried again after its back-off",
    pools: { cpu: { max: 2 } },
    async play(stage) {
      await stage.fault("cpu", "quota");
      await stage.deploy("app", 1, { cpu: 5 });
      await stage.untilBackoff("cpu", /quota/i);
      await stage.fault("cpu", "clear");
      await stage.until({ running: 1, nodes: { cpu: 1 } });
    },
    made: { cpu: 1 },
  },
  {
    title: "no-register: the scale-up times out, and another pool takes the pod",
    pools: SMALL_AND_LARGE,
    async play(stage) {
      await stage.fault("small", "no-register");
      await stage.deploy("app", 1, { cpu: 3 });
      await Promise.all([
        stage.untilBackoff("small", /timed out/),
        stage.until({ running: 1, nodes: { large: 1 } }),
      ]);
    },
    made: { large: 1 },
  },
  {
    title: "evict: the lost node is replaced",
    pools: { spot: { max: 2 } },
    async play(stage) {
      await stage.deploy("app", 2, { cpu: 5 });
      await stage.until({ running: 2, nodes: { spot: 2 } });
      await stage.fault("spot", "evict");
      await stage.until({ running: 2, nodes: { spot: 2 }, made: { spot: 3 } });
    },
    made: { spot: 3 },
  },
  {
    title: "evict: a fixed pool is filled again",
    pools: { fixed: { min: 1, max: 1 } },
    async play(stage) {
      await stage.fault("fixed", "evict");
      await stage.until({ running: 0, nodes: { fixed: 1 }, made: { fixed: 2 } });
    },
    made: { fixed: 2 },
  },
  {
    title: "not-ready: a node that recovers is used again",
    pools: { cpu: { min: 1, max: 1 } },
    async play(stage) {
      await stage.fault("cpu", "not-ready");
      await stage.deploy("app", 1, { cpu: 5 });
      await stage.untilReported("cpu", { target: 1, ready: 0 });
      await stage.fault("cpu", "clear");
      await stage.until({ running: 1, nodes: { cpu: 1 } });
    },
    made: { cpu: 1 },
  },
  {
    title: "not-ready: ours works around a young node, and the real one waits for it",
    pools: {
      cpu: { min: 1, max: 2 },
      other: { max: 1, taints: ["other:NoSchedule"], size: { cpu: "16" } },
    },
    async play(stage) {
      await stage.fault("cpu", "not-ready");
      await stage.deploy("app", 1, { cpu: 5 });
      // A later pod gets its node only after the autoscaler has seen the first.
      await stage.deploy(
        "later",
        1,
        { cpu: 12 },
        { tolerations: [{ key: "other", operator: "Exists" }] },
      );
      await stage.untilRunning("later");
      await stage.afterScaleDownTime();
    },
    made: { cpu: 2, other: 1 },
    madeByReal: { cpu: 1, other: 1 },
  },
  {
    title: "an under-used node is drained, once its disruption budget allows it",
    pools: { cpu: { max: 2 } },
    async play(stage) {
      await stage.budget("app", 2);
      // Each filler has a node to itself, and leaves room for one small pod.
      await stage.deploy("filler", 2, { cpu: 7 });
      await stage.until({ running: 2, nodes: { cpu: 2 } });
      await stage.deploy("app", 2, { cpu: 1 });
      await stage.until({ running: 4, nodes: { cpu: 2 } });
      await stage.scale("filler", 0);
      await stage.afterScaleDownTime();
      await stage.until({ running: 2, nodes: { cpu: 2 } });
      await stage.budget("app", 1);
      await stage.until({ running: 2, nodes: { cpu: 1 } });
    },
    made: { cpu: 2 },
  },
];
