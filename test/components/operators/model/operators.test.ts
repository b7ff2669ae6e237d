import { expect, test } from "vitest";
import {
  clusterPolicy,
  GPU_OPERATOR,
  nodeFeatureDiscovery,
  untoleratedTaints,
} from "../../../../components/platforms/openshift/model/gpu-operators";
import { chooseRelease } from "../../../../components/operators/model/operators";
import { resolvePool } from "../../../../components/pools/model/pools";

function choose(channels: Record<string, string[]>, version?: string) {
  const listed = Object.entries(channels).map(([name, versions]) => ({
    name,
    currentCSV: `op.v${versions[0]}`,
    // Older releases of OpenShift list only a channel's head.
    ...(versions.length > 1 && { entries: versions.map((each) => ({ name: `op.v${each}` })) }),
  }));
  const request = { operator: GPU_OPERATOR, namespace: "op", version };
  return chooseRelease({ status: { channels: listed } } as any, request);
}

const stable = ["2.19.10-1", "2.19.1-9", "2.19.1-10", "2.19.1-1"];

test.each([
  ["2.19.1", "op.v2.19.1-10"],
  ["2.19.1-1", "op.v2.19.1-1"],
  ["2.19.10", "op.v2.19.10-1"],
])("%s is the build %s", (version, csv) => {
  expect(choose({ stable }, version)).toEqual({ channel: "stable", csv });
});

test("another channel is used only when the usual one lacks the version", () => {
  const channels = { v1: ["1.1.0", "1.0.0"], stable: ["1.1.0"] };
  expect(choose(channels, "1.1.0").channel).toBe("stable");
  expect(choose(channels, "1.0.0").channel).toBe("v1");
  expect(() => choose(channels, "1.2.0")).toThrow("Pin one that it has: 1.1.0, 1.0.0.");
});

test("an operator with no pin follows its channel, which must exist", () => {
  expect(choose({ stable })).toEqual({ channel: "stable" });
  expect(() => choose({ fast: stable })).toThrow("no channel stable");
});

test("the GPU operators reach a pool with further taints", () => {
  const taints = ["team=ml:NoExecute", "soft:PreferNoSchedule"];
  const pool = resolvePool("gpu", { max: 1, gpu: { model: "t4" }, taints });
  const tolerating = (...tolerations: object[]): any => ({ spec: { daemonsets: { tolerations } } });
  expect(untoleratedTaints(clusterPolicy(), pool)).toEqual([]);
  expect(untoleratedTaints(tolerating(), pool)).toEqual(["team=ml:NoExecute"]);
  expect(untoleratedTaints(tolerating({ key: "team", value: "ml" }), pool)).toEqual([
    "nvidia.com/gpu=present:NoSchedule",
  ]);
  expect(nodeFeatureDiscovery("nfd", [pool])).toHaveProperty("spec.operand.workerTolerations", [
    { operator: "Exists", effect: "NoExecute" },
  ]);
});
