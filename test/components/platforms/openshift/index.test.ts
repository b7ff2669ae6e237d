// A cluster that the same update creates. A standing one is in the end-to-end test.
import { expect, test } from "vitest";
import { OperatorKeda } from "../../../../components/keda/operator";
import { MachineSetPools } from "../../../../components/platforms/openshift";
import { chooseWorker } from "../../../../components/platforms/openshift/model/machine-sets";
import { workerSet } from "../../../rig/openshift/fresh-cluster";
import {
  declare,
  mockCluster,
  objectsOf,
  profileWith,
  type Declared,
} from "../../../support/mocks";

const profile = profileWith({ openShift: true });

const outputsOf = ({ type }: Declared) => ({
  result: type.endsWith("WorkerTemplate") ? chooseWorker([workerSet("2")]) : {},
});

function declarePools(args: any): Promise<Declared[]> {
  const program = async () => {
    const plan = await MachineSetPools.plan(profile, args);
    new MachineSetPools("pools", { cluster: mockCluster(profile), plan });
  };
  return declare(program, { outputsOf });
}

const specsOf = (declared: Declared[], kind: string) =>
  objectsOf(declared, kind).map(({ spec }) => spec);

test("pools copy the worker that is found once the cluster exists", async () => {
  const declared = await declarePools({ pools: { cpu: { min: 1, max: 3 } } });
  expect(specsOf(declared, "MachineSet")).toMatchObject([
    { replicas: 1, template: { spec: { providerSpec: { value: { zone: "2" } } } } },
  ]);
  expect(specsOf(declared, "MachineAutoscaler")).toMatchObject([
    { minReplicas: 1, maxReplicas: 3 },
  ]);
  expect(objectsOf(declared, "OperatorGroup")).toEqual([]);
});

test("fixed pools get no autoscaler", async () => {
  const declared = await declarePools({ pools: { two: { min: 2, max: 2 }, none: { max: 0 } } });
  expect(objectsOf(declared, "MachineSet")).toHaveLength(2);
  expect(declared.filter(({ type }) => type.includes("Autoscaler"))).toEqual([]);
});

test("a pull request's own cluster gets the autoscaler and the GPU operators", async () => {
  const pools = { gpu: { max: 1, gpu: { model: "t4" } } };
  const declared = await declarePools({ pools, pr: 7, gpuOperatorVersion: "25.10.1" });
  expect(objectsOf(declared, "ClusterAutoscaler")).toHaveLength(1);
  const subscribed = declared
    .filter(({ type }) => type.endsWith("OperatorSubscription"))
    .map(({ inputs: { spec } }) => spec.value ?? spec)
    .map(({ operator, version }) => [operator.name, version]);
  expect(subscribed.sort()).toEqual([
    ["gpu-operator-certified", "25.10.1"],
    ["nfd", undefined],
  ]);
});

test("KEDA's operator is planned without a cluster, and only for OpenShift", async () => {
  expect((await OperatorKeda.plan(profile, { version: "2.18.1-2" })).output).toEqual({
    version: "2.18.1",
    namespace: "openshift-keda",
    managedBy: "scalebed",
  });
  await expect(OperatorKeda.plan(profileWith())).rejects.toThrow("needs OpenShift");
});
