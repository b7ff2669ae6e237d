// One chart for two pull requests on one local cluster, from one stack file. The steps build on each other.
// SCALEBED_TEST_WVA_CHART names the chart of llm-d's autoscaler. Without it, a small one stands in.
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Mark } from "../../components/core/model/marks";
import type { KubeClient } from "../../lib/kube/client";
import { describeObject } from "../../lib/model/kube-object";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import { DEPLOYMENT } from "../../lib/model/workloads";
import {
  binding,
  clusterRole,
  configMap,
  crd,
  deployment,
  object,
  RBAC,
  writeChart,
} from "../support/charts";
import { Project } from "../support/project";
import { clientOf, cronTriggers } from "../support/scaling";

const CA = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n";
const patiently = { timeout: 120_000, interval: 250 };

let project: Project;
let client: KubeClient;
let chart: string;

/** What makes llm-d's chart hard to install for a pull request, under the same values. */
function writeStandIn(folder: string): Promise<string> {
  const env = [
    { name: "LOG_LEVEL", value: "info" },
    { name: "CONTROLLER_INSTANCE", value: "{{ .Values.wva.controllerInstance }}" },
    { name: "LOG_LEVEL", value: "{{ .Values.wva.logging.level }}" },
  ];
  const controller: any = deployment("controller", {
    serviceAccountName: "app",
    containers: [{ name: "manager", image: "wva:{{ .Values.wva.image.tag }}", env }],
  });
  controller.spec.replicas = 2;
  const objects = [
    object("v1", "Secret", "token", {
      metadata: { annotations: { "kubernetes.io/service-account.name": "app" } },
      type: "kubernetes.io/service-account-token",
    }),
    object("v1", "ServiceAccount", "app"),
    clusterRole("manager"),
    binding("ClusterRoleBinding", "manager", "manager"),
    controller,
    configMap("{{ .Release.Namespace }}-prometheus-ca", {
      metadata: { namespace: "{{ .Values.wva.prometheus.monitoringNamespace }}" },
      binaryData: { "ca.crt": "{{ b64enc .Values.wva.prometheus.caCert }}" },
    }),
    object("llmd.ai/v1", "VariantAutoscaling", "model", {
      metadata: { namespace: "{{ .Values.llmd.namespace }}" },
    }),
    object("monitoring.coreos.com/v1", "ServiceMonitor", "controller"),
  ];
  return writeChart(folder, objects, {
    "crds/variants.yaml": JSON.stringify(crd("VariantAutoscaling", "Namespaced", "llmd.ai")),
    "values-dev.yaml": "wva: { logging: { level: debug } }\n",
  });
}

function writeStack(tag: string): Promise<void> {
  const monitoring = [
    object("v1", "Namespace", "monitoring"),
    crd("ServiceMonitor", "Namespaced", "monitoring.coreos.com"),
  ];
  const wva = {
    chart,
    valuesFiles: [path.join(chart, "values-dev.yaml")],
    valuesFromFiles: { "wva.prometheus.caCert": "./ca.crt" },
    values: {
      wva: {
        image: { tag },
        controllerInstance: "{namespace.wva}",
        prometheus: { monitoringNamespace: "monitoring" },
      },
      llmd: { namespace: "{namespace.llmd}" },
    },
    sharedNamespaces: ["monitoring"],
  };
  return project.writeStack("wva", {
    cluster: { platform: "existing", stack: "local" },
    manifests: { monitoring: { objects: monitoring } },
    tenants: { wva: { namespaces: { wva: "wva-{pr}", llmd: "llmd-{pr}" }, charts: { wva } } },
  });
}

const controllerOf = async (pr: number): Promise<any> =>
  (await client.list({ ...DEPLOYMENT, namespace: `wva-${pr}` }))[0];
const containerOf = async (pr: number) => (await controllerOf(pr)).spec.template.spec.containers[0];

/** From each object of the pull request, wherever it is, to its UID. */
async function objectsOf(pr: number): Promise<Record<string, unknown>> {
  const labelSelector = `${Mark.stack}=wva-pr-${pr}`;
  const kinds = [
    ...["Namespace", "ConfigMap", "Secret"].map((kind) => ({ apiVersion: "v1", kind })),
    ...["ClusterRole", "ClusterRoleBinding"].map((kind) => ({ apiVersion: `${RBAC}/v1`, kind })),
    DEPLOYMENT,
  ];
  const lists = await Promise.all(kinds.map((kind) => client.list({ ...kind, labelSelector })));
  return Object.fromEntries(lists.flat().map((each) => [describeObject(each), each.metadata.uid]));
}

beforeAll(async () => {
  project = await Project.create();
  chart =
    process.env.SCALEBED_TEST_WVA_CHART ?? (await writeStandIn(path.join(project.root, "wva")));
  await project.write("ca.crt", CA);
  await project.writeStack("local", { cluster: { platform: "local" } });
  await writeStack("pr-{pr}");
  await project.scalebed(["up", "local"]);
  await project.scalebed(["up", "wva"]);
  client = clientOf(project, "local");
});
afterAll(() => project?.remove());

test("each pull request gets the chart with its own values, and an object in the shared namespace", async () => {
  await Promise.all([1, 2].map((pr) => project.scalebed(["up", "wva", "--pr", String(pr)])));
  for (const pr of [1, 2]) {
    const { image, env } = await containerOf(pr);
    expect(image).toMatch(new RegExp(`:pr-${pr}$`));
    expect(env).toContainEqual({ name: "CONTROLLER_INSTANCE", value: `wva-${pr}` });
    expect(env.filter(({ name }: any) => name === "LOG_LEVEL")).toEqual([
      { name: "LOG_LEVEL", value: "debug" },
    ]);
    const [shared]: any[] = await client.list({
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace: "monitoring",
      labelSelector: `${Mark.stack}=wva-pr-${pr}`,
    });
    expect(shared.data?.["ca.crt"] ?? atob(shared.binaryData["ca.crt"])).toBe(CA);
  }
});

test("a new image tag keeps the replicas that KEDA set, and replaces nothing", async () => {
  const { name, namespace } = (await controllerOf(1)).metadata;
  const spec = { scaleTargetRef: { name }, pollingInterval: 1, triggers: cronTriggers(3) };
  await client.create({ ...SCALED_OBJECT, metadata: { name: "busy", namespace }, spec });
  await expect.poll(async () => (await controllerOf(1)).spec.replicas, patiently).toBe(3);

  const before = await objectsOf(1);
  await writeStack("pr-{pr}-second");
  await project.scalebed(["up", "wva", "--pr", "1", "--ttl", "1s"]);
  expect((await containerOf(1)).image).toMatch(/:pr-1-second$/);
  expect((await controllerOf(1)).status).toMatchObject({
    updatedReplicas: 3,
    availableReplicas: 3,
  });
  expect(await objectsOf(1)).toEqual(before);
});

test("closing one pull request removes all of it, and nothing of the other", async () => {
  const other = await objectsOf(1);
  await project.scalebed(["down", "wva", "--pr", "2"]);
  expect(await objectsOf(2)).toEqual({});
  expect(await objectsOf(1)).toEqual(other);
  expect((await controllerOf(1)).spec.replicas).toBe(3);
});

test("a sweep without state also clears the shared namespace", async () => {
  const sweeper = await Project.create();
  try {
    const kubeconfig = path.join(project.home, "stacks/local/kubeconfigs/admin");
    await sweeper.writeStack("wva", { cluster: { platform: "existing", kubeconfig } });
    await sweeper.scalebed(["sweep", "wva"]);
  } finally {
    await sweeper.remove();
  }
  await expect.poll(() => objectsOf(1), patiently).toEqual({});
  expect(await controllerOf(0)).toBeDefined();
});
