import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { defaultClusterName } from "../../../components/pools/model/emulated-cluster";
import { isOwnedBy, ownerLabels, ownerOf, withMarks } from "../../../components/core/model/marks";
import { hashedName, isDnsLabel, isLabelValue } from "../../../lib/model/names";

const anyText = fc.string({ unit: "grapheme", maxLength: 120 });

describe("hashed names", () => {
  it("are DNS labels within the limit, for any text", async () => {
    await fc.assert(
      fc.property(
        fc.array(anyText, { maxLength: 4 }),
        fc.integer({ min: 12, max: 63 }),
        (parts, limit) => {
          const name = hashedName(parts, limit);
          return isDnsLabel(name) && name.length <= limit;
        },
      ),
    );
  });

  it("tell apart texts that differ only beyond the cut, or in where they are split", () => {
    const long = "a".repeat(80);
    expect(hashedName([`${long}1`])).not.toBe(hashedName([`${long}2`]));
    expect(hashedName(["a-b", "c"])).not.toBe(hashedName(["a", "b-c"]));
  });

  it("give a long stack name with capitals and underscores a readable name that fits kind", () => {
    const name = defaultClusterName(
      { project: "scalebed", stack: "My_Stack".repeat(9) },
      "cluster",
    );
    expect(name).toMatch(/^scalebed-my-stackmy-stack[a-z-]+-[0-9a-f]{8}$/);
    expect(name.length).toBeLessThanOrEqual(49);
  });
});

describe("marks", () => {
  const object = { apiVersion: "v1", kind: "Namespace", metadata: { name: "a" } };

  it("are valid labels, and name the exact owner, for any stack name that Pulumi allows", async () => {
    const name = fc.stringMatching(/^[A-Za-z0-9_.-]{1,100}$/);
    await fc.assert(
      fc.property(fc.record({ project: name, stack: name }), (owner) => {
        expect(Object.values(ownerLabels(owner)).every(isLabelValue)).toBe(true);
        expect(ownerOf(withMarks(object, owner))).toEqual({ ...owner });
      }),
    );
  });

  it("never match a stack whose name merely starts the same", () => {
    const marked = withMarks(object, { project: "p", stack: "shared-pr-12" });
    expect(isOwnedBy(marked, { project: "p", stack: "shared-pr-1" })).toBe(false);
    expect(ownerOf(object)).toBeUndefined();
  });
});
