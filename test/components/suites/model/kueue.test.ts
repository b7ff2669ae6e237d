import { expect, test } from "vitest";
import { kueueVariables } from "../../../../components/suites/model/kueue";

const worker = { platform: "kind", context: "kind-a", pools: {} };
const alone = { version: "0.17.0", namespace: "kueue-system", workers: {} };
const kueue = { ...alone, workers: { a: worker, b: worker } };

test("names the manager and each worker as the suite reads them", () => {
  expect(kueueVariables({ kueue: { ...kueue, suiteClusters: ["m", "a", "b"] } })).toEqual({
    KUEUE_NAMESPACE: "kueue-system",
    MANAGER_KIND_CLUSTER_NAME: "m",
    WORKER1_KIND_CLUSTER_NAME: "a",
    WORKER2_KIND_CLUSTER_NAME: "b",
  });
  expect(kueueVariables({ kueue: alone })).toEqual({ KUEUE_NAMESPACE: "kueue-system" });
});

test("refuses a stack that the suite cannot run on", () => {
  expect(() => kueueVariables({})).toThrow(/Add scalebed:kueue/);
  expect(() => kueueVariables({ kueue })).toThrow(/Set kueue.wiring to none/);
});
