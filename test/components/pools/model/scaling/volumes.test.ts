import { expect, test } from "vitest";
import { World } from "../../../../support/planner-world";
import { podSpec } from "../../../../support/workloads";

/** Two pods that share a volume on a parked node of the larger pool. */
function worldWith(cpu: number) {
  const world = new World({
    small: { max: 2, size: { cpu: "4" } },
    large: { max: 2, size: { cpu: "8" } },
  });
  world.volumes = [{ claim: "default/data", node: "parked", pool: "large" }];
  world.addPods(
    2,
    podSpec({ cpu }, { volumes: [{ name: "a", persistentVolumeClaim: { claimName: "data" } }] }),
  );
  return world;
}

test("pods get the node of their volume, and no other", () => {
  const world = worldWith(1);
  expect(world.growth()).toEqual({ large: 1 });
  expect(world.plan().pools.flatMap(({ named }) => named)).toEqual(["parked"]);
});

test.each(["joining", "leaving"] as const)("they wait while it is %s", (state) => {
  const world = worldWith(1);
  world[state].set("parked", "large");
  expect(world.growth()).toEqual({});
});

test("it is not woken for pods that it cannot take", () => {
  const world = worldWith(9);
  expect(world.growth()).toEqual({});
  expect(world.reasons()).toHaveLength(2);
});
