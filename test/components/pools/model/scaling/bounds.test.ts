import { expect, test } from "vitest";
import type { PoolArgs } from "../../../../../components/core/model/cluster-profile";
import { resolvePools } from "../../../../../components/pools/model/pools";
import { planBounds } from "../../../../../components/pools/model/scaling/bounds";
import { World } from "../../../../support/planner-world";
import { podSpec } from "../../../../support/workloads";

const CPU = { max: 3, labels: { a: "1", b: "2" } };

function edit({ nodes, pods }: World, pools: Record<string, PoolArgs>) {
  const { discard, join } = planBounds(resolvePools(pools), nodes, pods);
  return { discard, join: join.map(({ name }) => name ?? "new") };
}

test("new bounds, or labels in another order, keep the nodes", () => {
  const world = new World({ cpu: CPU });
  world.addNode("cpu");
  const cpu = { min: 2, max: 5, labels: { b: "2", a: "1" } };
  expect(edit(world, { cpu })).toEqual({ discard: [], join: ["new"] });
});

test.each<[string, Partial<PoolArgs>]>([
  ["labels", { labels: {} }],
  ["taints", { taints: ["a:NoSchedule"] }],
  ["size", { size: { pods: 5 } }],
  ["GPUs", { gpu: { model: "t4" } }],
])("other %s replace the nodes", (_, change) => {
  const world = new World({ cpu: CPU });
  const node = world.addNode("cpu");
  expect(edit(world, { cpu: { ...CPU, min: 1, ...change } })).toEqual({
    discard: [node],
    join: ["new"],
  });
});

test("a removed pool takes its nodes along, but not those of others", () => {
  const world = new World({ cpu: CPU });
  const node = world.addNode("cpu");
  world.addNode("cpu", { owned: false, pool: undefined });
  expect(edit(world, {})).toEqual({ discard: [node], join: [] });
});

test("a lower max takes the emptiest nodes", () => {
  const world = new World({ cpu: CPU });
  const [first, busy, last] = [1, 2, 3].map(() => world.addNode("cpu"));
  world.addPods(1, podSpec({}, { nodeName: busy.name }));
  expect(edit(world, { cpu: { ...CPU, max: 1 } }).discard).toEqual([first, last]);
});

test("unready and unfinished nodes are revived as far as min needs them", () => {
  const world = new World({ cpu: CPU });
  const unready = world.addNode("cpu", { ready: false });
  const [needed, spare] = [1, 2].map(() => world.addNode("cpu", { revision: undefined }));
  expect(edit(world, { cpu: { ...CPU, min: 2 } })).toEqual({
    discard: [spare],
    join: [unready.name, needed.name],
  });
});
