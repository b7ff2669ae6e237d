import { describe, expect, it } from "vitest";
import { checkStack, parseStack } from "../../../../program/parse";
import { readStackFile } from "../../../../program/read-file";
import { stackWarnings } from "../../../../program/rules";

const ID = "33333333-3333-4333-8333-333333333333";
const servicePrincipal = {
  clientId: ID,
  objectId: { fromEnv: "OBJECT" },
  clientSecret: { fromSecret: "aro:secret" },
};
const stack = (keys: object, keda = {}) => ({
  cluster: {
    platform: "openshift",
    location: "westeurope",
    servicePrincipal,
    resourceProviderObjectId: ID,
    pullSecret: { fromEnv: "PULL" },
    ...keys,
  },
  keda,
});
const faultsOf = (keys: object, keda = {}) =>
  checkStack(stack(keys, keda)).faults.map(
    ({ path, message }) => `${path.slice(1).join(".")}: ${message}`,
  );

describe("an ARO stack file", () => {
  it("such as the example passes with no warning, and takes KEDA from its operator", async () => {
    const { spec, warnings } = await readStackFile("stacks/Pulumi.openshift.yaml");
    expect(spec.keda).toMatchObject({ mode: "install", source: "operator" });
    expect(warnings).toEqual([]);
  });

  it.each([
    [{ servicePrincipal: undefined }, /^servicePrincipal: is missing/],
    [{ workers: { count: 1 } }, /^workers.count: got 1.*from 2 to 50/],
    [
      { resourceGroup: "bed", managedResourceGroup: "Bed" },
      /^managedResourceGroup: .*own resource group/,
    ],
    [{ resourceProviderObjectId: "aro-rp" }, /^resourceProviderObjectId: .*UUID/],
    [{ domain: "tests.example.com" }, /^domain: .*no dot/],
    [{ version: "latest" }, /^version: /],
    [{ controlPlane: { vmSize: "Standard_D4s_v5" } }, /at least 8 vCPUs/],
    [{ workers: { diskSizeGb: 64 } }, /^workers.diskSizeGb: /],
    [{ pools: { win: { max: 1, os: "windows" } } }, /^pools.win.os: /],
    [{ pullSecret: {} }, /^pullSecret: Write \{ fromEnv/],
    [{ pullSecret: undefined }, /^pullSecret: .*every operator catalog.*KEDA's operator/],
  ])("is refused for %j", (keys, message) => {
    expect(faultsOf(keys)).toEqual([expect.stringMatching(message)]);
  });

  it("needs a pull secret for GPU pools, and is only warned without one where no operator is needed", () => {
    const gpu = { pullSecret: undefined, pools: { gpu: { max: 1, gpu: { model: "t4" } } } };
    expect(faultsOf(gpu, { mode: "none" })).toEqual([expect.stringContaining("GPU pools need")]);
    expect(
      stackWarnings(parseStack(stack({ pullSecret: undefined }, { source: "chart" }))),
    ).toEqual([expect.stringContaining("cannot be added later")]);
  });

  it.each([
    { servicePrincipal: { ...servicePrincipal, clientSecret: "hunter2~x" } },
    { servicePrincipal: { ...servicePrincipal, clientSecret: { fromEnv: "hunter2~x" } } },
    { servicePrincipal: { ...servicePrincipal, clientSecret: { fromSecret: "hunter2~x" } } },
    { servicePrincipal: { ...servicePrincipal, clientId: "hunter2~x" } },
    { pullSecret: { auths: { "registry.redhat.io": { auth: "hunter2~x" } } } },
  ])("is refused for a secret typed into it, which is not shown: %#", (keys) => {
    expect(faultsOf(keys)).not.toEqual([]);
    expect(faultsOf(keys).join()).not.toContain("hunter2");
  });

  it("reads an unquoted 4.20 as it was typed", () => {
    expect(parseStack(stack({ version: 4.2 })).cluster).toMatchObject({ version: "4.20" });
  });
});
