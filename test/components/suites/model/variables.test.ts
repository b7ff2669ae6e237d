import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { StackOutputs } from "../../../../components/core/model/outputs";
import { allTenantNamespaces } from "../../../../components/core/model/tenant-namespaces";
import { resolvePools, summarisePools } from "../../../../components/pools/model/pools";
import { fillTemplate } from "../../../../components/suites/model/templates";
import { ownVariables, presetVariables } from "../../../../components/suites/model/variables";
import { parseStack } from "../../../../program/parse";
import { readStackFile } from "../../../../program/read-file";

const tenant = (namespaces: Record<string, string>) => ({
  "llm-d": { namespaces, kubeconfig: "/k", clusterRoles: {} },
});
const outputs: StackOutputs = {
  kubeconfig: "/admin",
  context: "kind-gpu",
  platform: "kind",
  kubernetesVersion: "1.34",
  keda: { version: "2.18.1", namespace: "openshift-keda", managedBy: "olm" },
  capabilities: { hpaScaleToZero: true, podsExecute: true, realGpus: false },
  pools: summarisePools(resolvePools({ gpu: { max: 1, gpu: { model: "t4" } } })),
  tenants: {},
};

describe("the llm-d preset", () => {
  it("describes the example stack as llm-d's own kind set-up", async () => {
    const { cluster, tenants } = (await readStackFile("stacks/Pulumi.llm-d.yaml")).spec;
    const pools = summarisePools(resolvePools(cluster.pools));
    const variables = presetVariables({
      suite: { preset: "llm-d", standing: false },
      outputs: { ...outputs, pools, tenants: tenant(tenants["llm-d"].namespaces!) },
    });
    expect(variables).toMatchObject({
      ENVIRONMENT: "kind-emulator",
      CLUSTER_NAME: "gpu",
      WVA_NAMESPACE: "workload-variant-autoscaler-system",
      WVA_NS: "workload-variant-autoscaler-system",
      LLMD_NAMESPACE: "llm-d-sim",
      LLMD_NS: "llm-d-sim",
      MONITORING_NAMESPACE: "workload-variant-autoscaler-monitoring",
      GPU_TYPE: "nvidia-mix",
      ACCELERATOR_TYPE: "H100",
      SCALE_TO_ZERO_ENABLED: "true",
      USE_SIMULATOR: "true",
    });
    expect(variables).not.toHaveProperty("DELETE_CLUSTER");
  });

  it("describes a pull request on OpenShift with what was found there", async () => {
    const { spec } = await readStackFile("stacks/Pulumi.llm-d-shared.yaml", { set: ["pr=12"] });
    expect(allTenantNamespaces(spec)).toContain("llm-d-inference-scheduler-pr-12-b");
    const variables = presetVariables({
      suite: { preset: "llm-d", standing: true, openShift: true, pr: 12 },
      outputs: {
        ...outputs,
        capabilities: { hpaScaleToZero: false, podsExecute: true, realGpus: true },
        tenants: tenant({ wva: "llm-d-autoscaler-pr-12" }),
      },
    });
    expect(variables).toMatchObject({
      ENVIRONMENT: "openshift",
      KEDA_NAMESPACE: "openshift-keda",
      SCALE_TO_ZERO_ENABLED: "false",
      USE_SIMULATOR: "false",
      LLMD_NS: "llm-d-autoscaler-pr-12",
      CONTROLLER_INSTANCE: "llm-d-autoscaler-pr-12",
      MONITORING_NAMESPACE: "openshift-user-workload-monitoring",
      SKIP_CLUSTER_CRDS: "true",
    });
  });
});

describe("a suite's own variables", () => {
  it("name outputs: text as it is, the rest as JSON, and keys with dots", () => {
    const env = {
      A: "{{ keda.namespace }}/{{pools.gpu.max}}",
      B: "{{pools.gpu.nodeSelector}}",
      C: "{{pools.gpu.nodeSelector.scalebed.dev/pool}}",
    };
    expect(ownVariables({ suite: { env }, outputs })).toEqual({
      A: "openshift-keda/1",
      B: '{"scalebed.dev/pool":"gpu"}',
      C: "gpu",
    });
  });

  it("take any output's text as text", async () => {
    const value = fc.oneof(fc.string(), fc.constantFrom("{{a}}", "$&", "$1"));
    await fc.assert(fc.property(value, (a) => fillTemplate("<{{a}}>", { a }).text === `<${a}>`));
  });

  it("are checked with the stack file, before anything exists", () => {
    const suite = {
      preset: "cluster-autoscaler",
      env: { A: "{{keda.namespce}}", B: "{{constructor}}" },
    };
    expect(() => parseStack({ cluster: { platform: "local" }, suite })).toThrow(
      /keda\.namespce.*version, namespace, managedBy[^]*constructor[^]*needs platform aks/,
    );
    expect(() =>
      parseStack({ cluster: { platform: "local" }, suite: { env: { PATH: "x" } } }),
    ).toThrow(/PATH/);
  });
});
