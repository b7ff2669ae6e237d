import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseAutoscalerStatus } from "../../../../components/pools/live/autoscaler-status";
import { damaged } from "../../../support/fuzz";

test("reads the autoscaler's YAML, in which zeros may be left out", () => {
  const text = `
time: 2026-03-04 10:52:04.558615784 +0100 CET
autoscalerStatus: Running
nodeGroups:
- name: aks-gpu-vmss
  health: { status: Healthy, maxSize: 4, nodeCounts: { registered: { total: 0 } } }
  scaleUp:
    status: Backoff
    backoffInfo: { errorCode: OutOfResource, errorMessage: quota exceeded }
`;
  expect(parseAutoscalerStatus(text)).toEqual({
    time: new Date("2026-03-04T09:52:04.558Z"),
    running: true,
    groups: [
      {
        name: "aks-gpu-vmss",
        min: 0,
        max: 4,
        target: 0,
        ready: 0,
        healthy: true,
        scaleUp: "Backoff",
        backoff: "quota exceeded",
      },
    ],
  });
});

test("reads an autoscaler that has only just started", () => {
  const text = "time: 2026-03-04 10:52:04 +0000 UTC\nautoscalerStatus: Initializing\n";
  expect(parseAutoscalerStatus(text)).toMatchObject({ running: false, groups: [] });
});

test.each([
  "",
  "time: soon\nautoscalerStatus: Running",
  "Cluster-autoscaler status at 2023-01-01 10:00:00 +0000 UTC:\nCluster-wide:\n  Health: Healthy (ready=1)\n    LastProbeTime: never",
])("does not take %j for a status", (text) => {
  expect(parseAutoscalerStatus(text)).toBeUndefined();
});

test("a damaged status is read or is undefined", async () => {
  const clean =
    "time: 2026-01-02 15:04:05 +0000 UTC\nautoscalerStatus: Running\nnodeGroups:\n- name: a\n  health: { status: Healthy }\n";
  expect(parseAutoscalerStatus(clean)?.groups).toHaveLength(1);
  await fc.assert(
    fc.property(damaged(clean), (text) => {
      expect(parseAutoscalerStatus(text)?.time.getTime()).not.toBeNaN();
    }),
    { numRuns: 300, examples: [["time: *unknown"]] },
  );
});
