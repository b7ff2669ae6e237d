import { describe, expect, it } from "vitest";
import { dynamicProvider, type Problem } from "../../../../components/core/resources/lifecycle";
import { ScalebedError } from "../../../../lib/model/errors";

const providerThatFinds = (inspect: () => Promise<Problem | undefined>) =>
  dynamicProvider<{ name: string; size: number }, object>({
    replaceOn: ["name"],
    create: async () => ({}),
    inspect,
  });
const spec = { name: "a", size: 1 };
const state = { format: 1, spec, result: {} };
const unreachable = () => Promise.reject(new ScalebedError("unreachable"));

describe("a managed resource", () => {
  it("gets a fresh id at each creation", async () => {
    const provider = providerThatFinds(async () => undefined);
    const [first, second] = await Promise.all([provider.create(state), provider.create(state)]);
    expect(first.id).not.toBe(second.id);
  });

  it.each([
    ["nothing", spec, undefined, { changes: false, replaces: [] }],
    ["an update", { ...spec, size: 2 }, undefined, { changes: true, replaces: [] }],
    ["a replacement", { ...spec, name: "b" }, undefined, { changes: true, replaces: ["spec"] }],
    ["a repair", spec, { description: "stopped" }, { changes: true, replaces: [] }],
    [
      "a new one",
      spec,
      { description: "gone", replace: true },
      { changes: true, replaces: ["spec"] },
    ],
  ])("asks for %s", async (_what, wanted, problem, expected) => {
    const diff = await providerThatFinds(async () => problem).diff!("id", state, {
      format: 1,
      spec: wanted,
    });
    expect(diff).toMatchObject(expected);
  });

  it("stays in state when a refresh finds it dead", async () => {
    const provider = providerThatFinds(async () => ({ description: "gone", replace: true }));
    expect(await provider.read!("id", state)).toEqual({
      id: "id",
      props: { ...state, problem: "gone" },
    });
  });

  it("fails a look-up that fails, unless the update may cure it", async () => {
    const provider = providerThatFinds(unreachable);
    await expect(provider.read!("id", state)).rejects.toMatchObject({ stack: "unreachable" });
    await expect(provider.diff!("id", state, state)).rejects.toThrow("unreachable");
    const changed = { format: 1, spec: { ...spec, size: 2 } };
    expect(await provider.diff!("id", state, changed)).toMatchObject({ changes: true });
  });

  it("refuses state from a newer release", async () => {
    await expect(
      providerThatFinds(unreachable).delete!("id", { ...state, format: 3 }),
    ).rejects.toThrow(/newer/);
  });
});
