// An add-on that only this test knows joins the list, and every part of Scalebed takes it up.
import { readFile } from "node:fs/promises";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Diagnostician } from "../../diagnosis";
import { DiagnosisFolder } from "../../diagnosis/folder";
import { buildEnvironment } from "../../program/environment";
import { checkHealth } from "../../program/health";
import { addonChecks, addonLenses, toolsFor } from "../../program/needs";
import { parseStack } from "../../program/parse";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { declare, objectsOf } from "../support/mocks";

vi.mock("../../program/addons", async (original) => {
  const { ADDONS } = await original<typeof import("../../program/addons")>();
  return { ADDONS: [...ADDONS, (await import("../support/banner")).banner] };
});

let cluster: TestCluster;
beforeAll(async () => void (cluster = await startTestCluster()));
afterAll(() => cluster?.stop());

const stack = (more: object = {}) =>
  parseStack({
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    banner: { message: "Hello" },
    tenants: { e2e: {} },
    ...more,
  });

test("its section is checked with the rest of the stack file", () => {
  expect(() => stack({ banner: { mesage: "Hello" } })).toThrow(/scalebed:banner.mesage/);
  expect(() => stack({ banner: { message: "" } })).toThrow(/scalebed:banner.message: is empty/);
  expect(() => stack({ tenants: { banner: {} } })).toThrow(/taken by the banner/);
  expect(toolsFor(stack())).toEqual(["kubectl"]);
});

test("it is declared, granted to tenants, checked and diagnosed", async () => {
  const program = () => pulumi.runtime.runInPulumiStack(() => buildEnvironment(stack()));
  const declared = await declare(program, { preview: true });
  const [map] = objectsOf(declared, "ConfigMap");
  expect(map).toMatchObject({ metadata: { name: "banner" }, data: { message: "Hello" } });
  expect(objectsOf(declared, "Role")[0].rules).toContainEqual(
    expect.objectContaining({ resources: ["banners"] }),
  );

  const { kubeconfig } = cluster;
  const owner = { project: "scalebed", stack: "test" };
  const checks = await addonChecks(stack(), { owner });
  const health = async () =>
    (await checkHealth({ owner, kubeconfig, checks, pools: {}, tenants: [] })).status;
  expect(await health()).toBe("failed");
  await cluster.client.create({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: "banner" },
  });
  await cluster.client.create(map);
  expect(await health()).toBe("ok");

  const folder = await DiagnosisFolder.choose("test", path.join(cluster.folder, "diagnosis"));
  const scope = { namespaces: ["banner"] };
  await new Diagnostician({
    stack: "test",
    setting: [],
    secrets: [],
    lenses: await addonLenses(),
    sites: [{ name: "cluster", kubeconfig, scope, pools: {}, processes: [] }],
  }).write(folder, { by: "diagnose" });
  const saved = path.join(folder.root, "clusters", "cluster", "objects", "ConfigMap.yaml");
  expect(await readFile(saved, "utf8")).toContain("message: Hello");
});
