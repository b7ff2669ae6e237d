import { expect, test } from "vitest";
import { toolsFor } from "../../../program/needs";
import { parseStack } from "../../../program/parse";
import { faultsOf } from "../../support/faults";

const CLUSTERS: Record<string, object> = {
  local: { platform: "local" },
  kind: { platform: "kind" },
  aks: { platform: "aks", location: "westeurope" },
  existing: { platform: "existing", kubeconfigEnv: "THEIRS" },
};
const pair = (manager: string, worker: string, keys: object = {}) => ({
  cluster: CLUSTERS[manager],
  kueue: { workers: { a: { cluster: CLUSTERS[worker], ...keys } } },
});
const local = (kueue: object | null, rest: object = {}) => ({
  cluster: CLUSTERS.local,
  kueue,
  ...rest,
});
const faults = (sections: Record<string, unknown>) => faultsOf(() => parseStack(sections));

test("an empty section is Kueue with one queue", () => {
  expect(parseStack(local(null)).kueue).toMatchObject({
    version: "0.17.0",
    wiring: "full",
    namespaces: ["default"],
    workers: {},
  });
});

test("only a worker that its manager can reach is accepted", () => {
  const refused = Object.keys(CLUSTERS).flatMap((manager) =>
    Object.keys(CLUSTERS).flatMap((worker) => {
      try {
        parseStack(pair(manager, worker));
        return [];
      } catch (error: any) {
        expect(error.message).toMatch(
          /^scalebed:kueue.workers.a.cluster.platform: The manager cannot reach/,
        );
        return `${manager} to ${worker}`;
      }
    }),
  );
  expect(refused).toEqual(["kind to local", "aks to local", "aks to kind"]);
});

test("a worker's chart needs Helm", () => {
  const needs = (keys: object) => toolsFor(parseStack(pair("local", "local", keys)));
  expect(needs({ manifests: { crds: { source: "./crds" } } })).not.toContain("helm");
  expect(needs({ charts: { lws: { chart: "./lws" } } })).toContain("helm");
});

test("each cluster needs the user's build in the form that it can run", () => {
  const [image, program] = [{ image: "kueue:dev" }, { program: "./bin/manager" }];
  const mixed = (build: object) => local({ ...build, workers: { a: { cluster: CLUSTERS.kind } } });
  const onKind = (build: object) => ({ cluster: CLUSTERS.kind, kueue: build });
  for (const sections of [local(program), onKind(image), mixed({ ...image, ...program })])
    parseStack(sections);
  for (const [sections, message] of [
    [local(image), /kueue.image: would not run on local.* kueue.program/],
    [mixed(image), /kueue.image: would not run on local/],
    [onKind(program), /kueue.program: would not run on kind.* kueue.image/],
    [mixed(program), /kueue.program: would not run on the worker a/],
    [local({ ...image, ...program }), /kueue.image: has no effect/],
    [onKind({ ...image, ...program }), /kueue.program: has no effect/],
  ] as const)
    expect(faults(sections)).toEqual([expect.stringMatching(message)]);
});

test("the user's binary and manifests take the place of Scalebed's", () => {
  const needs = (kueue: object) => JSON.stringify(toolsFor(parseStack(local(kueue))));
  expect(needs({ program: "./bin/manager" })).toContain('{"manifests":"kueue"}');
  expect(needs({ manifests: "./config/default" })).toContain(',"kueue"');
  expect(needs({ program: "./bin/manager", manifests: "./config/default" })).not.toContain("kueue");
});

const named = { cluster: { platform: "local", name: "same" } };

test.each([
  [local({ version: "0.19.2" }), /^scalebed:kueue.version: .*0.17.0 only, not of 0.19.2/],
  [local({ frameworks: ["batch/jobs"] }), /frameworks.0: got "batch\/jobs"/],
  [local({ frameworks: [] }), /frameworks: is empty/],
  [
    local({ config: { integrations: { frameworks: ["pod"] } } }),
    /config.integrations.frameworks: is set by Scalebed/,
  ],
  [local({ namespaces: ["keda-system"] }), /namespaces.0: Kueue queues nothing in keda-system/],
  [local({}, { tenants: { "kueue-system": {} } }), /tenants.kueue-system: .*taken by Kueue/],
  [local({ wiring: "none", quota: { cpu: 1 } }), /kueue.quota: has no effect with wiring none/],
  [local({ workers: { a: named, b: named } }), /workers.b.cluster.name: is the name of another/],
  [pair("local", "local", { quota: { cpu: "lots" } }), /workers.a.quota.cpu: got "lots"/],
  [
    pair("local", "kind", { server: "https://a:1" }),
    /workers.a.server: is only for an existing cluster/,
  ],
  [
    pair("local", "local", { cluster: { platform: "local", kubernetesVersion: "1.20" } }),
    /workers.a.cluster.kubernetesVersion: local has no/,
  ],
  [
    pair("local", "local", { charts: { lws: { chart: "./lws", dependsOn: "crds" } } }),
    /^scalebed:kueue.workers.a.charts.lws.dependsOn: "crds" is not declared/,
  ],
  [{ ...pair("local", "existing"), pr: 7 }, /never takes over a cluster that others share/],
])("refuses %j", (sections, message) => {
  expect(faults(sections)).toEqual([expect.stringMatching(message)]);
});
