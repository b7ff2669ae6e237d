import { expect, test } from "vitest";
import { z } from "zod";
import { check } from "../../../program/reading/check";
import { freeForm, labels, section, text } from "../../../components/core/schema";

const schema = section({
  users: z
    .record(z.string(), section({ roles: z.array(text), note: text.default("none") }))
    .default({}),
  extra: section({ list: z.array(section({ labels: labels.optional() })).default([]) }).optional(),
  source: z.union([z.array(text), section({ path: text })]).optional(),
  names: z
    .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(z.enum(["one"])))
    .optional(),
  values: freeForm.optional(),
});
const run = (value: unknown) => check(schema, value, () => false);

test.each([
  [{ users: null }, { users: {} }],
  [{ users: { a: { roles: null, note: null } } }, { users: { a: { roles: [], note: "none" } } }],
  [{ extra: null }, { users: {}, extra: { list: [] } }],
  [
    { extra: { list: [{ labels: { a: null } }] } },
    { users: {}, extra: { list: [{ labels: { a: "" } }] } },
  ],
  [{ values: { a: null, b: { c: null } } }, { users: {}, values: { a: null, b: { c: null } } }],
])("what is left empty needs no code in a schema: %j", (given, data) => {
  expect(run(given)).toMatchObject({ faults: [] });
  expect(run(given).data).toEqual(data);
});

test("a union is judged by the alternative that has the value's type", () => {
  expect(run({ source: { pth: "a" } }).faults).toEqual([
    { path: ["source", "pth"], message: expect.stringContaining('Did you mean "path"?') },
  ]);
  expect(run({ source: 5 }).faults[0]?.message).toMatch(
    /^got 5, but it must be a list.*, or a block/,
  );
});

test("faults that come only from leaving a bad value out are dropped", () => {
  const { data, asTyped } = run({ users: { a: { roles: 5 }, b: { rolse: [] } } });
  expect(data).toEqual({ users: { b: { roles: [], note: "none" } } });
  const found = ["a", "b"].map((name) => ({ path: ["users", name, "roles"], message: name }));
  expect(asTyped(found)).toEqual([{ path: ["users", "b", "rolse"], message: "b" }]);
});

test("a lone item that stands for a list is shown as it was given", () => {
  expect(run({ names: "two" }).faults[0]?.message).toMatch(/^got "two"/);
});
