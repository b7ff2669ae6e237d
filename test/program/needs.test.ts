import { expect, test } from "vitest";
import { toolsFor } from "../../program/needs";
import { parseStack } from "../../program/parse";

function toolsOf(manager: string, worker: string) {
  const workers = { east: { cluster: { platform: worker } } };
  return toolsFor(parseStack({ cluster: { platform: manager }, kueue: { workers } }));
}

test("Kueue is built only where pods execute nothing", () => {
  expect(toolsOf("kind", "kind")).not.toContain("kueue");
  expect(toolsOf("local", "kind")).toEqual(expect.arrayContaining(["kueue", "kind"]));
});
