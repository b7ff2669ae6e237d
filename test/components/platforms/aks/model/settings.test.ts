import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  aksProfile,
  resolveAks,
  type AksArgs,
} from "../../../../../components/platforms/aks/model/settings";
import {
  devicePluginValues,
  managedAutoscalerProfile,
} from "../../../../../components/platforms/aks/model/addons";
import { summarisePools } from "../../../../../components/pools/model/pools";

const resolve = (args: Partial<AksArgs>, stack = "aks", pr?: number) =>
  resolveAks(
    { location: "australiasoutheast", ...args },
    { owner: { project: "scalebed", stack }, name: "cluster", pr },
  );

describe("an AKS cluster's names", () => {
  it("are valid for any stack, name and pull request, with a node group of at most 63 characters", async () => {
    const names = fc.option(
      fc.stringMatching(/^[A-Za-z0-9][\w-]{0,61}[A-Za-z0-9]$/, { size: "max" }),
      { nil: undefined },
    );
    const stacks = fc.stringMatching(/^[\w.-]{1,100}$/, { size: "max" });
    await fc.assert(
      fc.property(names, stacks, fc.option(fc.nat(), { nil: undefined }), (name, stack, pr) => {
        const spec = resolve({ name }, stack, pr);
        expect(spec.name).toMatch(/^[a-z0-9]([\w-]{0,61}[a-z0-9])?$/i);
        expect(spec.dnsPrefix).toMatch(/^[a-z0-9]([a-z0-9-]{0,52}[a-z0-9])?$/);
        expect(spec.nodeResourceGroup).toMatch(/^[\w-]{1,63}$/);
        expect(spec.nodeResourceGroup).not.toBe(spec.resourceGroup);
      }),
    );
  });

  it("differ between long stack names that differ only at the end", () => {
    const [a, b] = ["1", "2"].map((end) => resolve({}, `${"Nightly_Run".repeat(6)}${end}`));
    expect(a.nodeResourceGroup).not.toBe(b.nodeResourceGroup);
  });

  it("end in a pull request's number, so that its stack never takes the names in the file", () => {
    expect(
      resolve({ name: "bed", resourceGroup: "tests", nodeResourceGroup: "nodes" }, "aks-pr-7", 7),
    ).toMatchObject({
      name: "bed-pr-7",
      resourceGroup: "tests-pr-7",
      nodeResourceGroup: "nodes-pr-7",
      marks: { "scalebed-owner": "scalebed/aks-pr-7", "scalebed-pr": "7" },
    });
  });
});

describe("a spot GPU pool with a taint of its own", () => {
  const spec = resolve({
    pools: {
      cpu: { max: 1 },
      gpu: { max: 1, gpu: { model: "t4" }, spot: true, taints: ["dedicated=ml:NoExecute"] },
    },
  });
  const keys = ["nvidia.com/gpu", "dedicated", "kubernetes.azure.com/scalesetpriority"];

  it("exports a toleration for each", () => {
    expect(summarisePools(aksProfile(spec).pools).gpu.tolerations.map(({ key }) => key)).toEqual(
      keys,
    );
  });

  it("has a device plugin that tolerates each, and runs on no other pool", () => {
    const { tolerations, affinity }: any = devicePluginValues(spec);
    expect(tolerations.map(({ key }: any) => key)).toEqual(keys);
    expect(
      affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms,
    ).toEqual([
      { matchExpressions: [{ key: "scalebed.dev/pool", operator: "In", values: ["gpu"] }] },
    ]);
  });
});

it("gives AKS's autoscaler minutes, however the time was written", () => {
  expect(
    managedAutoscalerProfile(resolve({ scaleDownAfter: "1h120s" })).scaleDownUnneededTime,
  ).toBe("62m");
});
