import { describe, expect, test } from "vitest";
import { Charts } from "../../../components/charts";
import { Tenant } from "../../../components/tenants";
import { parseStack } from "../../../program/parse";
import { declare, profileWith } from "../../support/mocks";
import { probeObjects, probeProcess } from "../../support/probe";

const local = profileWith({
  capabilities: { hpaScaleToZero: true, podsExecute: false, realGpus: false },
});
const manifests = { probe: { namespace: "app", objects: probeObjects("") } };

const plan = (changes: object, profile = local, more = {}) =>
  declare(() =>
    Charts.plan(profile, {
      manifests,
      processes: { a: { ...probeProcess("app"), ...changes }, ...more },
    }),
  );

describe("before any change, a process is refused", () => {
  test.each([
    [{ command: ["./bin/none"] }, /^processes.a.command: There is no file .*bin.none. Build it/],
    [{ command: ["./package.json"] }, /^processes.a.command: .* is not executable/],
    [{ command: ["no-such-program"] }, /on PATH. For a file of the project, write .\/no-such/],
    [{ deployment: "app/other" }, /^processes.a.deployment: .*app.other. Use one of: app.probe/],
    [{ container: "side" }, /^processes.a.container: .*Use one of: main/],
    [
      { args: ["{port.admin}"] },
      /{port.admin} names no port of the container. Use a number, or web/,
    ],
  ])("with %j", async (changes, message) => {
    await expect(plan(changes)).rejects.toThrow(message);
  });

  test("when another has its Deployment", async () => {
    await expect(plan({}, local, { b: probeProcess("app") })).rejects.toThrow(
      /^processes.b.deployment: a already runs/,
    );
  });

  test("where pods execute", async () => {
    await expect(plan({}, profileWith())).rejects.toThrow("cluster.images");
    const stack = {
      cluster: { platform: "kind" },
      tenants: { t: { processes: { a: probeProcess("t") } } },
    };
    expect(() => parseStack(stack)).toThrow(/^scalebed:tenants.t.processes.a: .*cluster.images/);
  });

  test("in a tenant that has no chart", async () => {
    const tenant = { name: "t", processes: { a: probeProcess("t") } };
    await expect(declare(() => Tenant.plan(local, tenant))).rejects.toThrow(
      /^processes.a.deployment: No chart/,
    );
  });
});
