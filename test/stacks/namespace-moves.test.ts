import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { earlierUrns } from "../../stacks/namespace-moves";

const urnsOf = (stack: string) =>
  readFileSync(`test/e2e/examples/urns/${stack}.txt`, "utf8").split("\n");
const earlier = (stack: string, name: string, tenants: string[] = []) =>
  earlierUrns({ project: "scalebed", stack }, name, tenants);

test.each([
  ["flagger", "tenant-app:flagger-system", [], "charts:flagger-system"],
  ["flagger", "charts:test", [], "tenant-test:test"],
  ["llm-d", "charts:llm-d-sim", ["llm-d"], "tenant-llm-d:llm-d-sim"],
  ["local", "charts:keda-system", [], "keda:keda-system"],
  ["multikueue", "charts:kueue-system", [], "kueue:kueue-system"],
])("in %s, %s takes over the URN that the engine gave", (stack, name, tenants, old) => {
  const real = earlier(stack, name, tenants).filter((urn) => urnsOf(stack).includes(urn));
  expect(real.map((urn) => urn.split("::").at(-1))).toEqual([old]);
});

test("a worker's namespace and another tenant's are never taken", () => {
  expect(earlier("multikueue", "kueue-worker-worker1:kueue-system")).toEqual([]);
  expect(earlier("flagger", "tenant-app:test", ["app", "test"]).join()).not.toContain("Tenant");
});
