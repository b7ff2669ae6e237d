import * as pulumi from "@pulumi/pulumi";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withMarks } from "../../../components/core/model/marks";
import { Metrics } from "../../../components/metrics";
import { metrics } from "../../../components/metrics/addon";
import { POD } from "../../../lib/model/pod";
import { toolsFor } from "../../../program/needs";
import { parseStack } from "../../../program/parse";
import { platformOf } from "../../../program/platforms";
import { stackWarnings } from "../../../program/rules";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { declare, mockCluster, objectsOf, profileWith } from "../../support/mocks";

const BOTH = { server: true, prometheus: true };
const stack = (platform: string, more: object = {}) =>
  parseStack({ cluster: { platform }, ...more });

describe("the stack file", () => {
  const tenants = {
    e2e: { scaledObjects: { web: { triggers: [{ type: "cpu", metadata: { value: "50" } }] } } },
  };

  test("gets a warning for a cpu trigger that nothing would serve", () => {
    expect(stackWarnings(stack("local", { tenants }))).toEqual([
      expect.stringMatching(/^ScaledObject web .*metrics\.server/),
    ]);
    expect(stackWarnings(stack("local", { tenants, metrics: { server: true } }))).toEqual([]);
    expect(
      stackWarnings(parseStack({ cluster: { platform: "existing", kubeconfig: "file" }, tenants })),
    ).toEqual([]);
  });

  test("gets one for a chart's HPA, unless a chart brings metrics-server", async () => {
    const { warnings } = await metrics.plan(stack("kind"), { platformOf } as any);
    const hpa = {
      apiVersion: "autoscaling/v2",
      kind: "HorizontalPodAutoscaler",
      metadata: { name: "web" },
      spec: {},
    };
    const external = {
      ...hpa,
      metadata: { name: "queue" },
      spec: { metrics: [{ type: "External" }] },
    };
    const api = {
      apiVersion: "v1",
      kind: "APIService",
      metadata: { name: "v1beta1.metrics.k8s.io" },
    };
    expect(warnings!([{ path: [], objects: [hpa, external] }])).toEqual([
      expect.stringMatching(/web cannot.*metrics\.server/),
    ]);
    expect(warnings!([{ path: [], objects: [hpa, api] }])).toEqual([]);
  });

  test("needs the binaries only where pods execute nothing", () => {
    expect(toolsFor(stack("local", { metrics: BOTH }))).toEqual(
      expect.arrayContaining(["metrics-server", "prometheus"]),
    );
    expect(toolsFor(stack("local"))).not.toContain("prometheus");
    expect(toolsFor(stack("kind", { metrics: BOTH }))).not.toContain("prometheus");
  });

  test("has KEDA's chart serve metrics for Prometheus, unless its values say otherwise", () => {
    const valuesWith = (keda: object) => stack("kind", { metrics: BOTH, keda }).keda.values;
    const off = { prometheus: { operator: { enabled: false } } };
    expect(valuesWith({})).toEqual({ prometheus: { operator: { enabled: true } } });
    expect(valuesWith({ values: off })).toEqual(off);
  });

  test.each([
    ["kind", {}, /podRules.*only for platform local/],
    ["local", { runsFor: 30 }, /runsFor.*got 30, but it must be a duration/],
    ["local", { exitCode: 256 }, /exitCode.*from 0 to 255/],
    ["local", { metrics: "queue{a=b} 1" }, /metrics.*text format of Prometheus/],
  ])("on %s refuses a rule with %j", (platform, settings, message) => {
    const podRules = [{ match: {}, ...settings }];
    expect(() => parseStack({ cluster: { platform, podRules } })).toThrow(message);
  });
});

describe("where pods execute", () => {
  let cluster: TestCluster;
  beforeAll(async () => void (cluster = await startTestCluster()));
  afterAll(() => cluster?.stop());

  async function declared(profile = profileWith(), options = {}) {
    let output: unknown;
    const program = async () => {
      const plan = await Metrics.plan(profile, BOTH, options);
      new Metrics("metrics", {
        cluster: mockCluster(profile, cluster.kubeconfig),
        plan,
      }).output.apply((all) => (output = all));
    };
    const result = { authority: "ca", certificate: "certificate", key: "key" };
    const outputsOf = ({ type }: { type: string }) =>
      type.endsWith("MetricsCertificate") ? { result } : undefined;
    const all = await declare(() => pulumi.runtime.runInPulumiStack(program), {
      preview: true,
      outputsOf,
    });
    return {
      all,
      output,
      deployments: objectsOf(all, "Deployment")
        .map(({ metadata }) => metadata.name)
        .sort(),
    };
  }

  test("a cluster that comes with metrics-server gets only Prometheus", async () => {
    const { deployments } = await declared(profileWith(), { hasServer: true });
    expect(deployments).toEqual(["prometheus", "prometheus-tls"]);
  });

  test("a pull request installs nothing, and gets what the base stack has installed", async () => {
    const { client, kubeconfig } = cluster;
    const standing = profileWith({ standingKubeconfig: kubeconfig });
    await expect(Metrics.plan(standing, BOTH, { pr: 7 })).rejects.toThrow(
      /metrics.server.*without --pr/,
    );

    const base = await declared(standing);
    expect(base.deployments).toEqual(["metrics-server", "prometheus", "prometheus-tls"]);
    const [namespace] = objectsOf(base.all, "Namespace");
    namespace.metadata.labels["pod-security.kubernetes.io/enforce"] = "restricted";
    const kinds = [
      "ServiceAccount",
      "ClusterRole",
      "ClusterRoleBinding",
      "ConfigMap",
      "Service",
      "Deployment",
      "APIService",
    ];
    for (const object of [namespace, ...kinds.flatMap((kind) => objectsOf(base.all, kind))])
      await client.apply(withMarks(object, { project: "scalebed", stack: "base" }));
    for (const { metadata, spec } of objectsOf(base.all, "Deployment")) {
      const pod = {
        ...POD,
        metadata: { name: metadata.name, namespace: metadata.namespace },
        spec: spec.template.spec,
      };
      await client.create(pod, { dryRun: true });
    }

    const pr = await declared(standing, { pr: 7 });
    expect(pr.all.filter(({ type }) => /^(kubernetes|pulumi-nodejs):/.test(type))).toEqual([]);
    expect(pr.output).toEqual({
      server: true,
      prometheusService: "http://prometheus.scalebed-system.svc:9090",
    });
  });
});
