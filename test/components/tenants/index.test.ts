// A tenant is planned against a real API server, which then gets its objects and says who may do what.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { withMarks } from "../../../components/core/model/marks";
import { KUEUE_API } from "../../../components/kueue/model/settings";
import { ExistingCluster } from "../../../components/platforms/existing";
import { resolvePools } from "../../../components/pools/model/pools";
import { Tenant, type TenantArgs } from "../../../components/tenants";
import { KubeClient, refOf } from "../../../lib/kube/client";
import { CheckFailedError } from "../../../lib/model/errors";
import { kubeconfigWithToken } from "../../../lib/model/kubeconfig/token";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { declare, mockCluster, objectsOf, profileWith } from "../../support/mocks";
import { eventually, gpuPod, may, namespace, RBAC } from "../../support/shared-cluster";

let cluster: TestCluster;
let client: KubeClient;
beforeAll(async () => {
  cluster = await startTestCluster();
  client = cluster.client;
});
afterAll(() => cluster?.stop());

const standing = (changes = {}) =>
  profileWith({ standingKubeconfig: cluster.kubeconfig, ...changes });

async function inProgram<T>(work: () => Promise<T>, options = {}): Promise<T> {
  let result!: T;
  await declare(async () => (result = await work()), options);
  return result;
}

const plan = (args: TenantArgs, profile = standing(), options = {}) =>
  inProgram(() => Tenant.plan(profile, args), options);

function declareTenant(args: TenantArgs, profile = standing()) {
  return declare(
    async () => {
      const planned = await Tenant.plan(profile, args);
      new Tenant("t", { cluster: mockCluster(profile, cluster.kubeconfig), plan: planned });
    },
    { stack: `shared-pr-${args.pr}` },
  );
}

/** Gives the tenant's kubeconfig. Owner references are left out, since the mocks make up UIDs. */
async function bringUp(args: TenantArgs): Promise<string> {
  const declared = await declareTenant(args);
  const objects = declared
    .filter(({ type }) => type.startsWith("kubernetes:"))
    .map(({ inputs }) => inputs);
  for (const object of objects) {
    const data = object.data?.value ?? object.data;
    await client.apply({
      ...object,
      data,
      metadata: { ...object.metadata, ownerReferences: undefined },
    });
  }
  const ref = refOf(objects.find(({ metadata }) => metadata.name === "scalebed-tenant-token"));
  const token = async () => (await client.get<any>(ref)).data?.token;
  await eventually("the token", token);
  return kubeconfigWithToken(cluster.kubeconfig, {
    name: "t",
    namespace: ref.namespace!,
    token: atob(await token()),
  });
}

describe("a tenant's kubeconfig", () => {
  const long = "n".repeat(62);
  const clusterRoles = {
    "metrics-reader": { rules: [{ nonResourceURLs: ["/metrics"], verbs: ["get"] }] },
  };
  let kubeconfig: string;

  beforeAll(async () => {
    vi.stubEnv("HF_TOKEN", "hf_ü");
    const metadata = { name: "pull", namespace: "default" };
    const stringData = { ".dockerconfigjson": "{}" };
    await client.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata,
      type: "kubernetes.io/dockerconfigjson",
      stringData,
    });
    kubeconfig = await bringUp({
      name: "e2e",
      pr: 1,
      namespaces: { e2e: "e2e", b: "e2e-{pr}-b" },
      secrets: { hf: { fromEnv: "HF_TOKEN" }, pull: { copyFrom: "default/pull" } },
      rules: [{ apiGroups: ["kueue.x-k8s.io"], resources: ["localqueues"], verbs: ["create"] }],
      gpus: { limit: 2 },
      clusterRoles,
    });
    await eventually("the admin role", () =>
      may(kubeconfig, "create", "deployments.apps", "e2e-pr-1"),
    );
  });

  test.each<[boolean, string, string, string?]>([
    [true, "create", "deployments.apps", "e2e-1-b"],
    [true, "create", "scaledobjects.keda.sh", "e2e-pr-1"],
    [true, "delete", "triggerauthentications.keda.sh", "e2e-1-b"],
    [true, "create", "localqueues.kueue.x-k8s.io", "e2e-1-b"],
    [true, "get", "/metrics"],
    [false, "list", "pods", "e2e-pr-12"],
    [false, "create", "scaledobjects.keda.sh", "default"],
    [false, "get", "secrets", "kube-system"],
    [false, "list", "nodes"],
    [false, "list", "namespaces"],
    [false, "create", "clustertriggerauthentications.keda.sh"],
    [false, "create", "clusterroles.rbac.authorization.k8s.io"],
    [false, "patch", "namespaces", "e2e-pr-1"],
    [false, "patch", "resourcequotas", "e2e-pr-1"],
    [false, "delete", "resourcequotas", "e2e-pr-1"],
  ])("%s: may %s %s in %s", async (allowed, verb, what, where) => {
    expect(await may(kubeconfig, verb, what, where)).toBe(allowed);
  });

  test("is held to its GPU quota, and cannot grant itself the right to lift it", async () => {
    const own = new KubeClient(kubeconfig);
    const metadata = { name: "scalebed-gpus", namespace: "e2e-pr-1" };
    const quota = refOf({ apiVersion: "v1", kind: "ResourceQuota", metadata });
    await eventually("the quota", async () => (await own.get<any>(quota)).status?.used);
    await eventually("a pod within it", () =>
      own.create(gpuPod("two", "e2e-pr-1", 2)).catch(() => false),
    );
    await expect(own.create(gpuPod("third", "e2e-pr-1", 1))).rejects.toThrow("exceeded quota");
    const rules = [{ apiGroups: [""], resources: ["resourcequotas"], verbs: ["delete"] }];
    await expect(own.create({ apiVersion: RBAC, kind: "Role", metadata, rules })).rejects.toThrow(
      "not currently held",
    );
  });

  test("finds its secrets in each namespace", async () => {
    const read = (name: string) =>
      new KubeClient(kubeconfig).get<any>({
        apiVersion: "v1",
        kind: "Secret",
        namespace: "e2e-1-b",
        name,
      });
    expect(Buffer.from((await read("hf")).data.HF_TOKEN, "base64").toString()).toBe("hf_ü");
    expect(await read("pull")).toMatchObject({
      type: "kubernetes.io/dockerconfigjson",
      data: { ".dockerconfigjson": btoa("{}") },
    });
  });

  test("keeps its role beside others of the same name, in long namespaces that differ at the end", async () => {
    const others = [
      await bringUp({ name: `${long}a`, pr: 2, clusterRoles }),
      await bringUp({ name: `${long}b`, pr: 2, clusterRoles }),
    ];
    for (const each of [kubeconfig, ...others])
      await eventually("the role", () => may(each, "get", "/metrics"));
    const roles = await client.list({
      apiVersion: RBAC,
      kind: "ClusterRole",
      labelSelector: "scalebed.dev/format",
    });
    expect(roles).toHaveLength(3);
  });

  test("reads its own queues and Workloads where the stack adds Kueue, or finds it", async () => {
    const queues = "localqueues.kueue.x-k8s.io";
    const workloads = "workloads.kueue.x-k8s.io";
    const kinds = [{ apiVersion: KUEUE_API, kind: "LocalQueue", namespaced: true }];
    const added = await bringUp({ name: "batch", pr: 7, kinds });
    await eventually("the role", () => may(added, "list", queues, "batch-pr-7"));

    expect(await may(added, "watch", workloads, "batch-pr-7")).toBe(true);
    expect(await may(added, "list", workloads, "e2e-pr-1")).toBe(false);
    expect(await may(added, "list", workloads)).toBe(false);
    expect(await may(added, "create", queues, "batch-pr-7")).toBe(false);
    expect(await may(added, "patch", workloads, "batch-pr-7")).toBe(false);

    const finds = async () =>
      JSON.stringify((await plan({ name: "batch", pr: 8 })).addonRules).includes("localqueues");
    expect(await finds()).toBe(false);
    const schema = { openAPIV3Schema: { type: "object" } };
    await client.create({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: queues },
      spec: {
        group: "kueue.x-k8s.io",
        scope: "Namespaced",
        names: { kind: "LocalQueue", plural: "localqueues" },
        versions: [{ name: "v1beta2", served: true, storage: true, schema }],
      },
    });
    await eventually("Kueue's API", finds);
  });

  test("reaches everything when asked, and a role goes only to its subjects", async () => {
    const admin = await bringUp({ name: "admin", pr: 3, access: "cluster-admin" });
    await eventually("cluster-admin", () => may(admin, "delete", "nodes"));
    const role = { ...clusterRoles["metrics-reader"], subjects: [{ name: "controller" }] };
    const declared = await declareTenant({ name: "e2e", pr: 4, clusterRoles: { role } });
    const [binding] = objectsOf(declared, "ClusterRoleBinding");
    expect(binding.subjects).toEqual([
      { kind: "ServiceAccount", name: "controller", namespace: "e2e-pr-4" },
    ]);
    expect(binding.metadata.ownerReferences).toMatchObject([
      { kind: "Namespace", name: "e2e-pr-4" },
    ]);
  });
});

describe("planning", () => {
  test("refuses namespaces that are someone else's, naming each owner", async () => {
    await client.create(
      namespace("alices", { annotations: { "openshift.io/requester": "alice" } }),
    );
    await client.create(withMarks(namespace("theirs"), { project: "other", stack: "test" }));
    await expect(plan({ name: "t", namespaces: { a: "alices", b: "theirs" } })).rejects.toThrow(
      /alices already exists, and belongs to alice.\n.*theirs .* the Scalebed stack other\/test/,
    );
  });

  test("refuses secrets that have no source", async () => {
    await expect(plan({ name: "t", secrets: { a: { fromEnv: "NOT_SET" } } })).rejects.toThrow(
      "NOT_SET is empty",
    );
    await expect(plan({ name: "t", secrets: { a: { copyFrom: "default/no" } } })).rejects.toThrow(
      "no Secret default/no",
    );
  });

  test("counts a new cluster's GPUs from its pools", async () => {
    const profile = profileWith({ pools: resolvePools({ gpu: { max: 2, gpu: { model: "t4" } } }) });
    await expect(plan({ name: "t", gpus: { required: 3 } }, profile)).rejects.toThrow(
      CheckFailedError,
    );
    const { warnings } = await plan({ name: "t", gpus: { required: 2, recommended: 3 } }, profile);
    expect(warnings.join()).toContain("below the recommended 3");
  });

  test("with too few GPUs stops a new tenant and a pull request, and only warns a standing tenant", async () => {
    const gpus = { required: 1 };
    await client.create(withMarks(namespace("old"), { project: "scalebed", stack: "test" }));
    await expect(plan({ name: "new", gpus })).rejects.toThrow(CheckFailedError);
    const again = plan({ name: "e2e", pr: 1, gpus }, standing(), { stack: "shared-pr-1" });
    await expect(again).rejects.toThrow(CheckFailedError);
    expect((await plan({ name: "old", gpus })).warnings.join()).toContain("requires 1");
  });

  test("leaves the wait for GPUs to the update that follows a preview", async () => {
    const { warnings } = await plan(
      { name: "new", gpus: { required: 1, waitFor: "1h" } },
      standing(),
      { preview: true },
    );
    expect(warnings.join()).toContain("requires 1");
  });

  test("on OpenShift, opts the namespaces in to user-workload monitoring", async () => {
    const labelOn = async (openShift: boolean) =>
      objectsOf(await declareTenant({ name: "t", pr: 5 }, standing({ openShift })), "Namespace")[0]
        .metadata.labels["openshift.io/user-monitoring"];
    expect([await labelOn(true), await labelOn(false)]).toEqual(["true", undefined]);
  });
});

describe("an existing cluster", () => {
  const planCluster = (args: object, pr?: number) =>
    inProgram(
      () => ExistingCluster.plan("c", { kubeconfig: cluster.kubeconfigFile, ...args }, { pr }),
      { stack: "shared-pr-7" },
    );

  test("is asked what it is", async () => {
    const { profile } = await planCluster({ expectServer: client.connection.server }, 7);
    expect(profile).toMatchObject({
      capabilities: { hpaScaleToZero: true },
      openShift: false,
      standingIdentity: (await client.get(refOf(namespace("kube-system"))))!.metadata.uid,
      standsOn: [{ project: "scalebed", stack: "shared" }],
    });
    expect(
      await client.list({ apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler" }),
    ).toEqual([]);
  });

  test("is guarded by expectServer and allowPr", async () => {
    await expect(planCluster({ expectServer: "ci.invalid" })).rejects.toThrow(
      "expectServer is ci.invalid",
    );
    await expect(planCluster({ allowPr: false }, 7)).rejects.toThrow("takes no pull requests");
  });

  test("refuses a stack whose kubeconfig could not be decrypted", async () => {
    const outputsOf = () => ({ outputs: { kubeconfig: {} } });
    const planned = inProgram(() => ExistingCluster.plan("c", { stack: "local" }), { outputsOf });
    await expect(planned).rejects.toThrow("The stack local gives no kubeconfig that can be read");
  });
});
