import { describe, expect, it } from "vitest";
import { quotaWarnings, type Demand } from "../../../../../components/platforms/azure/model/quota";

const usage = (value: string, currentValue: number, limit: number) => ({
  name: { value },
  currentValue,
  limit,
});
const plenty = usage("cores", 0, 1000);
const t4 = (machines: number, more: Partial<Demand> = {}): Demand => ({
  user: "pool gpu",
  vmSize: "Standard_NC4as_T4_v3",
  machines,
  ...more,
});

describe("quota warnings", () => {
  it("add up the pools of a family and what others use, and name the limit to request", () => {
    const demands = [t4(2), t4(1, { user: "pool big", vmSize: "Standard_NC64as_T4_v3" })];
    expect(
      quotaWarnings(demands, [plenty, usage("standardNCASv3_T4Family", 4, 75)], "eastus"),
    ).toEqual([
      expect.stringMatching(
        /in eastus is 75 vCPUs.*pool gpu: 2 x.*pool big: 1 x.*Request a limit of 76,/,
      ),
    ]);
    expect(
      quotaWarnings(demands, [plenty, usage("standardNCASv3_T4Family", 4, 76)], "eastus"),
    ).toEqual([]);
  });

  it("do not count the cluster's own machines twice", () => {
    const usages = [plenty, usage("Standard NCASv3_T4 Family", 8, 8)];
    expect(quotaWarnings([t4(2, { running: 2 })], usages, "eastus")).toEqual([]);
  });

  it("hold regular machines to the region's total, and spot machines to theirs alone", () => {
    const usages = [
      usage("cores", 0, 4),
      usage("lowPriorityCores", 0, 3),
      usage("Standard NCASv3_T4 Family", 0, 8),
    ];
    expect(quotaWarnings([t4(2)], usages, "eastus")).toEqual([
      expect.stringMatching(/\(cores\).*limit of 8/),
    ]);
    expect(quotaWarnings([t4(9, { spot: true })], usages, "eastus")).toEqual([
      expect.stringMatching(/lowPriorityCores.*limit of 36/),
    ]);
  });

  it("say what could not be judged", () => {
    expect(
      quotaWarnings([t4(1), t4(1, { vmSize: "Standard_DS3_v2" })], [plenty], "eastus"),
    ).toEqual([
      expect.stringContaining("lists no quota Standard NCASv3_T4 Family"),
      expect.stringContaining("does not know the vCPUs of Standard_DS3_v2"),
    ]);
  });
});
