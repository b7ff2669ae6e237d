import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { FORMATS } from "../../../cli/nightly-report";
import { findDeadClusters, UnreachableError } from "../../../cli/operations/nightly/clusters";
import { differencesIn, driftIn } from "../../../cli/operations/nightly/drift";
import { repair } from "../../../cli/operations/nightly/repair";

const DEPLOYMENT = "kubernetes:apps/v1:Deployment";
const CLUSTER = "azure-native:containerservice:ManagedCluster";
const POOL = "azure-native:containerservice:AgentPool";

function step(op: string, type: string, { fields = [], inputs = {}, outputs = {} }: any = {}): any {
  const detailedDiff = Object.fromEntries(fields.map((field: string) => [field, {}]));
  const [old, next] = [{ outputs }, { inputs }].map((state) => ({ ...state, custom: true }));
  return { op, type, urn: `urn:pulumi:s::p::${type}::one`, detailedDiff, old, new: next };
}

const driftOf = (...steps: any[]) => driftIn(differencesIn(steps, new Set()));
const heldBy = (manager: string, fieldsV1: object) => ({
  metadata: { managedFields: [{ manager, fieldsV1 }] },
});

describe("drift", () => {
  const count = { "f:spec": { "f:replicas": {} } };
  const bundle = { "f:webhooks": { 'k:{"name":"a"}': { "f:clientConfig": { "f:caBundle": {} } } } };
  const inputs = { webhooks: [{ name: "a" }] };

  it.each([
    ["spec.replicas", "kube-controller-manager", count],
    ["spec.replicas", "keda", count],
    ["webhooks[0].clientConfig.caBundle", "cainjector", bundle],
    ['data["tls.crt"]', "keda", { "f:data": { "f:tls.crt": {} } }],
  ])("is not %s set by %s, but is when a person sets it", (field, manager, held) => {
    const by = (who: string) =>
      driftOf(step("update", DEPLOYMENT, { fields: [field], inputs, outputs: heldBy(who, held) }));

    expect(by(manager)).toEqual([]);
    expect(by("kubectl-edit")).toMatchObject([{ change: "edited", fields: [field] }]);
  });

  it("is not what an upgrade of Scalebed writes", () => {
    const fields = [
      'metadata.labels["scalebed.dev/format"]',
      'metadata.annotations["scalebed.dev/origin"]',
    ];
    const inventory = step("create", "pulumi-nodejs:dynamic/scalebed:Inventory");

    expect(driftOf(step("update", DEPLOYMENT, { fields }), inventory)).toEqual([]);
  });

  it("is an added argument, but not an added container", () => {
    const inputs = { containers: [{ args: ["a"] }] };
    const outputs = { containers: [{ args: ["a", "b"] }, { name: "sidecar" }] };

    expect(driftOf(step("same", DEPLOYMENT, { inputs, outputs }))).toMatchObject([
      { fields: ["containers[0].args"] },
    ]);
  });
});

it.each([
  ["replace", CLUSTER],
  ["create", CLUSTER],
  ["replace", POOL],
  ["delete", DEPLOYMENT],
])("a repair refuses to %s a %s", async (op, type) => {
  const found: any = { differences: differencesIn([step(op, type)], new Set()) };

  await expect(repair({ name: "s" } as any, found, {})).rejects.toThrow(
    `Nothing was repaired, because that would ${op} `,
  );
});

it("a cluster that does not answer is an error", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const kubeconfig = JSON.stringify({
    "current-context": "a",
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    clusters: [
      { name: "a", cluster: { server: `https://127.0.0.1:${(server.address() as any).port}` } },
    ],
    users: [{ name: "a", user: {} }],
  });
  const provider = { urn: "a", type: "pulumi:providers:kubernetes", inputs: { kubeconfig } };

  await expect(findDeadClusters([provider]).finally(() => server.close())).rejects.toThrow(
    UnreachableError,
  );
});

it("reports keep a cluster's text as text", () => {
  const errors = ['<b>"a" | @b\u0001&'];
  const night = {
    stack: "s",
    status: "error" as const,
    drift: [],
    repaired: [],
    health: [],
    errors,
  };
  const report = { stacks: [night], swept: [] };

  expect(FORMATS.junit(report)).toContain('tests="1" failures="0" errors="1"');
  expect(FORMATS.junit(report)).toContain('<error message="&#60;b&#62;&#34;a&#34; | @b &#38;"/>');
  expect(FORMATS.markdown(report)).toContain('\\<b\\>"a" \\| @&#8203;b \\&');
});
