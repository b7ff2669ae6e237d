import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  agentPoolSettings,
  nodeCount,
} from "../../../../../components/platforms/aks/model/agent-pools";
import {
  resolveAks,
  type AutoscalerMode,
} from "../../../../../components/platforms/aks/model/settings";
import type { AzurePoolArgs } from "../../../../../components/platforms/azure/model/pools";
import { resolvePool } from "../../../../../components/pools/model/pools";

function translate(args: AzurePoolArgs, mode: AutoscalerMode = "managed") {
  const origin = { owner: { project: "scalebed", stack: "aks" }, name: "cluster" };
  const spec = resolveAks(
    { location: "eastus", name: "bed", pools: { one: args }, autoscaler: { mode } },
    origin,
  );
  return { pool: spec.pools[0], settings: agentPoolSettings(spec.pools[0], spec) };
}

/** The node that a cluster autoscaler expects of a scale set with these tags. */
function predicted(tags: Record<string, string>, kind: string): Record<string, string> {
  const prefix = `k8s.io_cluster-autoscaler_node-template_${kind}_`;
  const entries = Object.entries(tags).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(
    entries.map(([key, value]) => [
      key.slice(prefix.length).replaceAll("_", "/").replaceAll("~2", "_"),
      value,
    ]),
  );
}

describe("a GPU pool at zero", () => {
  const args: AzurePoolArgs = {
    max: 2,
    gpu: { model: "h100", count: 2 },
    taints: ["a.test/team_a:NoExecute"],
  };

  it("declares every label and taint that the same pool has on an emulated cluster", () => {
    expect(translate(args).settings).toMatchObject({
      nodeLabels: resolvePool("one", args).labels,
      nodeTaints: ["nvidia.com/gpu=present:NoSchedule", "a.test/team_a:NoExecute"],
      gpuProfile: { driver: "Install" },
      enableAutoScaling: true,
      minCount: 0,
      maxCount: 2,
    });
  });

  it.each(["self-hosted", "identity-only"] as const)(
    "repeats them as tags for a %s autoscaler",
    (mode) => {
      const { tags, nodeLabels, ...settings } = translate(args, mode).settings;
      expect(tags).toMatchObject({
        "cluster-autoscaler-enabled": "true",
        "cluster-autoscaler-name": "bed",
        min: "0",
        max: "2",
      });
      expect(predicted(tags, "label")).toEqual(nodeLabels);
      expect(predicted(tags, "taint")).toEqual({
        "nvidia.com/gpu": "present:NoSchedule",
        "a.test/team_a": ":NoExecute",
      });
      expect(predicted(tags, "resources")).toEqual({ "nvidia.com/gpu": "2" });
      expect(settings.enableAutoScaling).toBe(false);
      expect(settings).not.toHaveProperty("minCount");
    },
  );
});

it("writes any label key as a tag that the autoscaler reads back", async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^([a-z]{1,5}\.io\/)?[a-z][a-z2_.-]{0,9}[a-z2]$/), (key) => {
      const { tags } = translate({ max: 1, labels: { [key]: "x" } }, "self-hosted").settings;
      expect(predicted(tags, "label")[key]).toBe("x");
      expect(Object.keys(tags).join()).not.toContain("/");
    }),
  );
});

it.each(["managed", "self-hosted"] as const)("hides a fixed pool from a %s autoscaler", (mode) => {
  const { settings } = translate({ min: 2, max: 2 }, mode);
  expect(settings.enableAutoScaling).toBe(false);
  expect(settings.tags).toEqual({ "scalebed-owner": "scalebed/aks" });
});

describe("the count that is sent", () => {
  // Azure leaves out an empty list.
  const live = { name: "one", ...translate({ max: 5 }).settings, nodeTaints: undefined, count: 3 };

  it.each([
    ["is ignored while nothing else changes", { max: 5 }, { count: 3, ignored: true }],
    ["is the live one in an update", { max: 9 }, { count: 3, ignored: false }],
    ["follows a lower max", { max: 2 }, { count: 2, ignored: false }],
    ["follows a higher min", { min: 4, max: 5 }, { count: 4, ignored: false }],
    ["is min for a replacement", { max: 5, zones: ["1"] }, { count: 0, ignored: false }],
    ["is ours in a fixed pool", { min: 1, max: 1 }, { count: 1, ignored: false }],
  ])("%s", (_, args, expected) => {
    const { pool, settings } = translate(args);
    expect(nodeCount(pool, settings, live)).toEqual(expected);
  });
});
