import * as pulumi from "@pulumi/pulumi";
import { beforeAll, expect, test } from "vitest";
import { readStackConfig, secretSections } from "../../program/config";
import { faultsOf } from "../support/faults";

const cluster = { "scalebed:cluster": '{"platform":"local"}' };

beforeAll(() =>
  pulumi.runtime.setMocks(
    { newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: () => ({}) },
    "my-suite",
  ),
);

test("reads the scalebed: keys, as text, in a project of any name", () => {
  pulumi.runtime.setAllConfig({
    ...cluster,
    "scalebed:pr": "12",
    "scalebed:keda": "",
    "scalebed:ttl": "",
    "my-suite:replicas": "3",
  });
  const spec = readStackConfig();
  expect(spec).toMatchObject({ cluster: { platform: "local" }, pr: 12 });
  expect([spec.ttl, secretSections()]).toEqual([undefined, []]);
});

test("refuses unknown keys, and a cluster with no prefix", () => {
  pulumi.runtime.setAllConfig({
    "my-suite:cluster": '{"platform":"local"}',
    "scalebed:kead": "{}",
  });
  expect(faultsOf(readStackConfig)).toEqual([
    expect.stringMatching(/^my-suite:cluster: .*Did you mean "scalebed:cluster"/),
    expect.stringMatching(/^scalebed:kead: .*Did you mean "keda"/),
  ]);
});

test("recognises a date that Pulumi has rewritten", () => {
  const keda = { source: "chart", values: { day: "2026-01-31 00:00:00 +0000 UTC" } };
  pulumi.runtime.setAllConfig({ ...cluster, "scalebed:keda": JSON.stringify(keda) });
  expect(faultsOf(readStackConfig)).toEqual([expect.stringMatching(/values.day: .*date/)]);
});

test("no fault shows a value from a section that holds a secret", () => {
  pulumi.runtime.setAllConfig(
    {
      "scalebed:cluster": '{"platform":"local","kubernetesVersion":"1.21"}',
      "scalebed:keda": JSON.stringify({ namespace: `Hunter2${"x".repeat(100)}` }),
    },
    ["scalebed:cluster", "scalebed:keda"],
  );
  expect(secretSections()).toEqual(["cluster", "keda"]);
  const faults = faultsOf(readStackConfig);
  expect(faults).toEqual([
    expect.stringMatching(/^scalebed:keda.namespace: must be at most 63/),
    expect.stringMatching(/^scalebed:cluster.kubernetesVersion: .*\[secret\]/),
  ]);
  expect(faults.join()).not.toMatch(/hunter2|1\.21/i);
});
