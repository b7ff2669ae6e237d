// What only a real API server, its controllers and its scheduler can show.
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { planReleases } from "../../../../components/charts/host/plan";
import { packageRoot } from "../../../../lib/host/folders";
import { ensureProgram } from "../../../../lib/host/tools";
import { refOf } from "../../../../lib/kube/client";
import { waitForObjects } from "../../../../lib/kube/readiness";
import { objectsOf } from "../../../../components/charts/model/plan";
import { withMarks } from "../../../../components/core/model/marks";
import { uniqueRbacName } from "../../../../lib/model/rbac/names";
import {
  binding,
  clusterRole,
  configMap,
  crd,
  deployment,
  failureOf,
  job,
  object,
  RBAC,
  writeChart,
} from "../../../support/charts";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import { profileWith } from "../../../support/mocks";

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startTestCluster();
});
afterAll(() => cluster?.stop());

const owner = { project: "scalebed", stack: "shared" };
const patiently = { timeout: 30_000 };
const inDefault = { namespace: "default" };

function plan(releases: object, namespace = "default", pullRequest?: boolean) {
  return planReleases(releases, {
    profile: profileWith({ standingKubeconfig: cluster.kubeconfig }),
    owner,
    kinds: [],
    namespaceOf: (release) => release.args.namespace ?? namespace,
    provided: [namespace],
    tenant: pullRequest === undefined ? undefined : { pullRequest, declaredRoles: [] },
  });
}

async function mayList(namespace: string, resource: string): Promise<boolean> {
  const spec = {
    user: `system:serviceaccount:${namespace}:app`,
    resourceAttributes: { verb: "list", resource },
  };
  const review: any = await cluster.client.create(
    object("authorization.k8s.io/v1", "SubjectAccessReview", "", { spec }),
  );
  return review.status.allowed;
}

const liveRole = (name: string): Promise<any> => cluster.client.get(refOf(clusterRole(name)));

describe("unique RBAC", () => {
  let chart: string;
  beforeAll(async () => {
    const part = { "example.com/part-of": "app" };
    chart = await writeChart(path.join(cluster.folder, "app"), [
      clusterRole("app", { aggregationRule: { clusterRoleSelectors: [{ matchLabels: part }] } }),
      clusterRole("app-part", {
        metadata: { labels: { ...part, [`${RBAC}/aggregate-to-view`]: "true" } },
        rules: [{ apiGroups: [""], resources: ["{{ .Values.resource }}"], verbs: ["list"] }],
      }),
      binding("ClusterRoleBinding", "app", "app"),
      binding("ClusterRoleBinding", "app-view", "view"),
    ]);
  });

  /** Each account has its own role and the cluster's `view`, and nothing of the other's. */
  async function expectSeparate(grants: Record<string, string>): Promise<void> {
    const all = Object.values(grants);
    for (const [namespace, resource] of Object.entries(grants)) {
      await expect.poll(() => mayList(namespace, resource), patiently).toBe(true);
      await expect.poll(() => mayList(namespace, "pods"), patiently).toBe(true);
    }
    for (const [namespace, resource] of Object.entries(grants)) {
      expect(await Promise.all(all.map((each) => mayList(namespace, each)))).toEqual(
        all.map((each) => each === resource),
      );
    }
    for (const name of ["view", "edit", "admin"])
      expect(JSON.stringify((await liveRole(name)).rules)).not.toMatch(new RegExp(all.join("|")));
  }

  test("two pull requests with one chart and nearly one namespace keep their own rights", async () => {
    const grants = { [`${"n".repeat(58)}-pr-1`]: "apples", [`${"n".repeat(58)}-pr-2`]: "pears" };
    for (const [namespace, resource] of Object.entries(grants)) {
      const { releases } = await plan(
        { charts: { app: { chart, values: { resource } } } },
        namespace,
        true,
      );
      for (const each of releases.flatMap(objectsOf)) await cluster.client.create(each);
    }
    await expectSeparate(grants);
  });

  test("as Helm's post-renderer, it lets two releases of one chart live side by side", async () => {
    const program = await ensureProgram("helm");
    const home = path.join(cluster.folder, "helm");
    const env = {
      KUBECONFIG: cluster.kubeconfigFile,
      HELM_CACHE_HOME: home,
      HELM_CONFIG_HOME: home,
      HELM_DATA_HOME: home,
      KUBECACHEDIR: home,
    };
    const isHelm3 = (await execa(program, ["version", "--short"])).stdout.startsWith("v3");
    const plugin = path.join(packageRoot(), "templates", "helm-plugin");
    if (!isHelm3) await execa(program, ["plugin", "install", plugin], { env });
    const grants = { first: "plums", second: "figs" };
    await Promise.all(
      Object.entries(grants).map(([namespace, resource]) => {
        const renderer = [
          `--post-renderer=${isHelm3 ? path.join(packageRoot(), "bin", "scalebed") : "scalebed"}`,
          "--post-renderer-args=unique-rbac",
          `--post-renderer-args=--namespace=${namespace}`,
        ];
        return execa(
          program,
          [
            "install",
            "app",
            chart,
            "-n",
            namespace,
            "--create-namespace",
            `--set=resource=${resource}`,
            ...renderer,
          ],
          { env },
        );
      }),
    );
    await expectSeparate(grants);
    await execa(program, ["uninstall", "app", "-n", "first"], { env });
    // Not the aggregated role: Kubernetes' own controller may put an empty one back as it goes.
    expect(await liveRole(uniqueRbacName("app-part", "first"))).toBeUndefined();
    await expect.poll(() => mayList("first", "plums"), patiently).toBe(false);
    expect(await mayList("second", "figs")).toBe(true);
  });
});

describe("planning for a standing cluster", () => {
  test("refuses what is someone else's, takes back its own, and borrows a namespace", async () => {
    const annotations = {
      "meta.helm.sh/release-name": "theirs",
      "meta.helm.sh/release-namespace": "ops",
    };
    await cluster.client.create(configMap("taken", { metadata: { ...inDefault, annotations } }));
    await cluster.client.create(withMarks(configMap("mine", { metadata: inDefault }), owner));
    await cluster.client.create(object("v1", "Namespace", "borrowed"));
    await cluster.client.create(withMarks(object("v1", "Namespace", "ours"), owner));

    await expect(
      plan({ manifests: { a: { objects: [configMap("taken"), configMap("mine")] } } }),
    ).rejects.toThrow(
      "manifests.a: The cluster already has ConfigMap default/taken, from the Helm release theirs in namespace ops.",
    );
    const objects = ["default", "borrowed", "ours", "new"].map((namespace) =>
      configMap("mine", { metadata: { namespace } }),
    );
    const { namespaces } = await plan({ manifests: { a: { objects } } });
    expect(namespaces.map(({ metadata }) => metadata.name)).toEqual(["ours", "new"]);
  });

  test("takes back an aggregated role that Kubernetes' controller wrote after its deletion", async () => {
    const rules = [{ apiGroups: [""], resources: ["apples"], verbs: ["list"] }];
    const write = async (role: any, fieldManager: string) =>
      cluster.client.connection.text("PATCH", await cluster.client.pathOf(refOf(role)), {
        body: role,
        headers: { "content-type": "application/apply-patch+yaml" },
        query: { fieldManager },
      });
    await write(clusterRole("emptied"), "clusterrole-aggregation-controller");
    await write(clusterRole("filled", { rules }), "clusterrole-aggregation-controller");
    await write(clusterRole("theirs", { rules }), "kubectl");

    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { part: "yes" } }] };
    const objects = ["emptied", "filled", "theirs"].map((name) =>
      clusterRole(name, { aggregationRule }),
    );
    await expect(plan({ manifests: { a: { objects } } })).rejects.toThrow(
      "The cluster already has ClusterRole theirs, from",
    );
  });

  test("a chart sees the live kinds, and a pull request's may have nothing shared", async () => {
    const fleets = crd("Fleet", "Cluster");
    await cluster.client.create(fleets);
    await waitForObjects(cluster.client, "the CRD", [refOf(fleets)], 30_000);
    const chart = await writeChart(
      path.join(cluster.folder, "greedy"),
      [
        crd("Widget"),
        configMap("c", { metadata: { namespace: "kube-system" } }),
        configMap("fine"),
      ],
      {
        "templates/fleet.yaml": `{{ if .Capabilities.APIVersions.Has "example.com/v1/Fleet" }}\n${JSON.stringify(object("example.com/v1", "Fleet", "f"))}\n{{ end }}`,
      },
    );
    await expect
      .poll(() => failureOf(plan({ charts: { a: { chart } } }, "pr-1", true)), patiently)
      .toContain(
        "shares: ConfigMap kube-system/c, CustomResourceDefinition widgets.example.com, Fleet f.",
      );
    expect(
      (await plan({ charts: { a: { chart } } }, "nightly", false)).releases.flatMap(objectsOf),
    ).toHaveLength(4);
  });

  test("a pull request may add free names to a shared namespace, and uses the cluster's CRD", async () => {
    await cluster.client.create(crd("Gadget"));
    await cluster.client.create(object("v1", "Namespace", "monitoring"));
    await cluster.client.create(configMap("ca-2", { metadata: { namespace: "monitoring" } }));
    const chart = await writeChart(
      path.join(cluster.folder, "sharing"),
      [configMap("ca-{{ .Values.n }}", { metadata: { namespace: "{{ .Values.in }}" } })],
      { "crds/gadget.yaml": JSON.stringify(crd("Gadget")) },
    );
    const planned = (n: number, sharedNamespaces: string[], place = "monitoring") =>
      plan({ charts: { a: { chart, sharedNamespaces, values: { n, in: place } } } }, "pr-1", true);
    const { releases } = await planned(1, ["monitoring"]);
    expect(releases.flatMap(objectsOf).map(({ metadata }) => metadata.name)).toEqual(["ca-1"]);
    await expect(planned(1, [])).rejects.toThrow("set sharedNamespaces: [monitoring]");
    await expect(planned(2, ["monitoring"])).rejects.toThrow(
      "already has ConfigMap monitoring/ca-2",
    );
    await expect(planned(1, ["absent"], "absent")).rejects.toThrow("has no namespace absent");
  });
});

describe("waiting", () => {
  test("a time-out names the pods that are not ready, and what kept others from existing", async () => {
    const objects = [
      deployment("stuck", {}, inDefault),
      deployment("refused", { serviceAccountName: "absent" }, inDefault),
    ];
    for (const each of objects) await cluster.client.create(each);
    const targets = [...objects, configMap("late", { metadata: inDefault })].map(refOf);
    const message = () => failureOf(waitForObjects(cluster.client, "chart app", targets, 1));
    await expect
      .poll(message, patiently)
      .toMatch(/\n {2}Pod default\/stuck-\S+: is not scheduled: no nodes available/);
    await expect
      .poll(message, patiently)
      .toMatch(
        /Deployment default\/refused has 0 of 1 pods ready \(FailedCreate: .*"absent" not found/,
      );
    expect(await message()).toMatch(
      /^Gave up after 1ms waiting for chart app: .*ConfigMap default\/late does not exist/,
    );
  });

  test("a Job that fails ends the wait at once", async () => {
    const failing: any = job("migrate", inDefault);
    failing.spec = { template: failing.spec.template, activeDeadlineSeconds: 1 };
    await cluster.client.create(failing);
    await expect(
      waitForObjects(cluster.client, "chart app", [refOf(failing)], 600_000),
    ).rejects.toThrow(
      /^Stopped waiting for chart app: Job default\/migrate has failed \(DeadlineExceeded/,
    );
  });
});
