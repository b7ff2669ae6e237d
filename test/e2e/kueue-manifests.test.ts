// These need Kueue's Go module and those of its frameworks, but no cluster.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import YAML from "yaml";
import { apisOf, FRAMEWORK_NAMES } from "../../components/kueue/model/frameworks";
import { MultiKueue, type MultiKueueArgs } from "../../components/kueue/multikueue";
import { frameworkCrds } from "../../components/kueue/plan";
import { moduleManifests } from "../../lib/host/module-manifests";
import { ensureModuleFiles } from "../../lib/host/tools";
import { BUILT_IN_KINDS, kindsDefinedBy } from "../../lib/model/kinds";
import { singleContext } from "../../lib/model/kubeconfig/write";
import { declare, mockCluster, objectsOf, profileWith } from "../support/mocks";

const kubeconfig = singleContext("mock", { server: "https://mock.invalid" }, { token: "admin" });
const configIn = (configMap: any) => YAML.parse(configMap.data["controller_manager_config.yaml"]);

function declared(args: MultiKueueArgs) {
  return declare(async () => {
    const cluster = mockCluster(profileWith(), kubeconfig);
    const plan = await MultiKueue.plan(cluster.profile, args);
    new MultiKueue("kueue", { manager: cluster, workers: { east: cluster }, plan });
  });
}

describe("the list of frameworks", () => {
  it("is the one that Kueue turns on by default", async () => {
    const configMap = (await moduleManifests("kueue", "default")).find(
      ({ kind }) => kind === "ConfigMap",
    );
    expect(FRAMEWORK_NAMES.toSorted()).toEqual(configIn(configMap).integrations.frameworks.sort());
  });

  it("has a CRD that serves each kind that Kubernetes lacks", async () => {
    const served = [...BUILT_IN_KINDS, ...kindsDefinedBy(await frameworkCrds(FRAMEWORK_NAMES))];
    for (const { apiVersion, kind } of apisOf(FRAMEWORK_NAMES)) {
      expect(served).toContainEqual({ apiVersion, kind, namespaced: true });
    }
  });
});

describe("Kueue where pods execute", () => {
  it("runs the given image on the system pool, and stands in the way of its frameworks alone", async () => {
    const all = await declared({
      image: "kueue:dev",
      frameworks: ["batch/job", "jobset.x-k8s.io/jobset"],
      exemptNamespaces: ["keda"],
      config: { clientConnection: { qps: 7 } },
    });
    expect(objectsOf(all, "Deployment")[0].spec.template.spec).toMatchObject({
      nodeSelector: { "scalebed.dev/pool": "system" },
      containers: [{ image: "kueue:dev", imagePullPolicy: "IfNotPresent" }],
    });
    expect(configIn(objectsOf(all, "ConfigMap")[0])).toMatchObject({
      integrations: { frameworks: ["batch/job", "jobset.x-k8s.io/jobset"] },
      clientConnection: { qps: 7, burst: 100 },
    });
    const [{ webhooks }] = objectsOf(all, "MutatingWebhookConfiguration");
    const scoped = webhooks.filter((webhook: any) => webhook.namespaceSelector);
    expect(scoped.map(({ name }: any) => name)).toEqual(["mjob.kb.io", "mjobset.kb.io"]);
    expect(scoped[0].namespaceSelector.matchExpressions[0].values).toEqual([
      "keda",
      "kube-system",
      "kueue-system",
    ]);
    expect(webhooks.map(({ name }: any) => name)).not.toContain("mpod.kb.io");
    expect(
      objectsOf(all, "CustomResourceDefinition").map(({ metadata }) => metadata.name),
    ).toContain("jobsets.jobset.x-k8s.io");
    const userRole = objectsOf(all, "ClusterRole").find(
      ({ metadata }) => metadata.name === "kueue-batch-user-role",
    );
    const resources = userRole.rules.flatMap((rule: any) => rule.resources);
    expect(resources).toContain("localqueues");
    expect(resources).not.toContain("clusterqueues");
  });

  it("has, with wiring none, what Kueue's suite needs and nothing that it makes", async () => {
    const all = await declared({ wiring: "none", workers: { east: { profile: profileWith() } } });
    const names = (kind: string) => objectsOf(all, kind).map(({ metadata }) => metadata.name);
    expect(names("Deployment")).toEqual(["kueue-controller-manager", "kueue-controller-manager"]);
    expect(names("ConfigMap")).toEqual(["kueue-manager-config", "kueue-manager-config"]);
    expect(new Set(names("ServiceAccount"))).toEqual(new Set(["kueue-controller-manager"]));
    expect(names("Secret")).toEqual([]);
    expect(all.filter(({ type }) => type.startsWith("kubernetes:kueue.x-k8s.io"))).toEqual([]);
  });
});

describe("a worker's releases", () => {
  const frameworks: MultiKueueArgs["frameworks"] = ["jobset.x-k8s.io/jobset"];
  const east = (manifests: object) => ({ east: { profile: profileWith(), manifests } as any });

  it("bring a framework's CRD on that worker alone, after its Kueue", async () => {
    const objects = await frameworkCrds(frameworks);
    const all = await declared({ frameworks, wiring: "none", workers: east({ set: { objects } }) });
    const names = all.map(({ name }) => name);
    expect(names.filter((name) => name.endsWith(":jobsets.jobset.x-k8s.io"))).toEqual([
      "kueue:jobsets.jobset.x-k8s.io",
      "kueue-worker-east:charts:jobsets.jobset.x-k8s.io",
    ]);
    expect(names.indexOf("kueue-worker-east:charts:jobsets.jobset.x-k8s.io")).toBeGreaterThan(
      all.findLastIndex(({ name, type }) => name.endsWith("east") && type.endsWith("Readiness")),
    );
  });

  it("have their faults at their own path", async () => {
    await expect(declared({ workers: east({ set: { source: "./nowhere" } }) })).rejects.toThrow(
      /^workers.east.manifests.set: There is no file or folder/,
    );
  });
});

describe("the user's build of Kueue", () => {
  async function overlay(kustomization: object) {
    const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-overlay-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const base = path.relative(folder, path.join(await ensureModuleFiles("kueue"), "default"));
    const text = YAML.stringify({ resources: [base], ...kustomization });
    await writeFile(path.join(folder, "kustomization.yaml"), text);
    return folder;
  }

  it("keeps the image, Configuration and further objects of its manifests", async () => {
    const configuration = "controller_manager_config.yaml=clientConnection: { qps: 3 }";
    const manifests = await overlay({
      images: [{ name: "[^:]*/kueue", newName: "kueue", newTag: "pr-7" }],
      configMapGenerator: [
        {
          name: "kueue-manager-config",
          namespace: "kueue-system",
          behavior: "merge",
          literals: [configuration],
        },
      ],
      secretGenerator: [{ name: "extra", namespace: "kueue-system", literals: ["a=b"] }],
    });
    const all = await declared({ manifests, wiring: "none" });
    expect(objectsOf(all, "Deployment")[0].spec.template.spec.containers[0].image).toBe(
      "kueue:pr-7",
    );
    expect(configIn(objectsOf(all, "ConfigMap")[0]).clientConnection).toEqual({ qps: 3 });
    expect(objectsOf(all, "Secret")).toHaveLength(1);
  });

  it("is refused while planning if it is incomplete, missing, or cannot run on a cluster", async () => {
    await expect(declared({ manifests: await overlay({ namePrefix: "my-" }) })).rejects.toThrow(
      /^manifests: They lack .*Deployment kueue-system\/kueue-controller-manager/,
    );
    await expect(declared({ manifests: await overlay({ resources: ["gone"] }) })).rejects.toThrow(
      /^manifests: kubectl kustomize .* failed/,
    );
    const capabilities = { hpaScaleToZero: true, podsExecute: false, realGpus: false };
    const workers = { east: { profile: profileWith({ capabilities }) } };
    const mixed = { wiring: "none", image: "kueue:dev", workers } as const;
    await expect(declared(mixed)).rejects.toThrow(/^image: would not run on the worker east/);
    await expect(declared({ ...mixed, program: "./bin/gone" })).rejects.toThrow(
      /^program: There is no file .*bin\/gone/,
    );
  });
});
