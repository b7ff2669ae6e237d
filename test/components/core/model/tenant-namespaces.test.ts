import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isDnsLabel } from "../../../../lib/model/names";
import {
  namespaceName,
  tenantNamespaces,
} from "../../../../components/core/model/tenant-namespaces";

test.each([
  ["e2e", undefined, "e2e"],
  ["e2e", 12, "e2e-pr-12"],
  ["llm-d-pr-{pr}-b", 12, "llm-d-pr-12-b"],
  ["llm-d-pr-{pr}", undefined, "llm-d-pr-0"],
])("%s in pull request %s is %s", (template, pr, name) => {
  expect(namespaceName(template, pr)).toBe(name);
});

test("long names stay valid, distinct, and end in the pull request's number", async () => {
  const stem = fc.stringMatching(/^[a-z][a-z0-9-]{48,61}$/, { size: "max" });
  await fc.assert(
    fc.property(stem, fc.integer({ min: 1 }), (start, pr) => {
      const names = [namespaceName(`${start}a`, pr), namespaceName(`${start}b`, pr)];
      expect(names.filter((name) => isDnsLabel(name) && name.endsWith(`-pr-${pr}`))).toHaveLength(
        2,
      );
      expect(names[0]).not.toBe(names[1]);
    }),
  );
});

test("the home namespace does not depend on the order of keys", () => {
  expect(tenantNamespaces("e2e", {}).home).toBe("e2e");
  expect(tenantNamespaces("e2e", { namespaces: { z: "last", a: "first" } }).home).toBe("first");
  expect(tenantNamespaces("e2e", { namespaces: { a: "first", e2e: "own" } }).home).toBe("own");
});
