import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { renderChart } from "../../../../components/charts/host/render";
import { kedaChartUrl } from "../../../../components/keda/model/versions";
import { describeObject } from "../../../../lib/model/kube-object";
import { KEDA_CHART_DIGESTS } from "../../../../lib/model/versions";
import { chartsMissing } from "../../../material";
import {
  clusterRole,
  configMap,
  crd,
  failureOf,
  hook,
  job,
  object,
  writeChart,
} from "../../../support/charts";

const folder = mkdtempSync(path.join(os.tmpdir(), "scalebed-render-"));
afterAll(() => rm(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const release = { releaseName: "one", namespace: "apps" };
const target = { kubernetesVersion: "1.34" };

test("renders CRDs, places objects, drops tests, and passes values and capabilities whole", async () => {
  const last = `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data:
  text: {{ .Values.text | b64enc }}
  sees: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }} {{ .Capabilities.APIVersions.Has "x/v1" }}
`;
  const objects = [
    clusterRole("r", { metadata: { namespace: "stray" } }),
    configMap("c", { metadata: { namespace: "other" } }),
    object("example.com/v1", "Fleet", "f"),
    job("t", hook("test")),
  ];
  const files = {
    "crds/a.yaml": JSON.stringify(crd("Fleet", "Cluster")),
    "templates/z.yaml": last,
  };
  const chart = await writeChart(path.join(folder, "app"), objects, files);
  // Helm would choke on these, if it were let to see them.
  vi.stubEnv(
    "HELM_PLUGINS",
    path.dirname(await writeChart(path.join(folder, "plugins/a"), [], { "plugin.yaml": "{" })),
  );
  vi.stubEnv("KUBECONFIG", path.join(folder, "plugins/a/plugin.yaml"));
  const text = 'a,b=c "$(x)" {{ y }}\n\u0085\u2028\u007f😀';
  const rendered = await renderChart(
    { ...release, chart, version: "1.0.0", values: { text } },
    { ...target, apiVersions: ["x/v1"] },
  );
  expect(rendered.map(describeObject).sort()).toEqual([
    "ClusterRole r",
    "ConfigMap apps/one",
    "ConfigMap other/c",
    "CustomResourceDefinition fleets.example.com",
    "Fleet f",
  ]);
  const { data } = rendered.find(({ metadata }) => metadata.name === "one")!;
  expect(data).toEqual({ text: Buffer.from(text).toString("base64"), sees: "v1.34.0 true true" });
  await expect(renderChart({ ...release, chart, version: "2.0.0" }, target)).rejects.toThrow(
    "is version 1.0.0, not 2.0.0",
  );
});

test("Helm's complaint is passed on, unless it might quote a secret", async () => {
  const chart = await writeChart(path.join(folder, "bad"), [], {
    "templates/a.yaml": "{{ fail .Values.key }}",
  });
  const given = { ...release, chart, values: { key: "hunter2" } };
  expect(await failureOf(renderChart(given, target))).toContain("hunter2");
  const withheld = await failureOf(renderChart({ ...given, secret: true }, target));
  expect(withheld).toContain("bad/templates/a.yaml:1");
  expect(withheld).not.toContain("hunter2");
});

test.for(["2.17.0", "2.20.2"])("renders KEDA %s", async (version, { skip }) => {
  skip(chartsMissing !== undefined, chartsMissing);
  const ref = { chart: kedaChartUrl(version), version, digest: KEDA_CHART_DIGESTS[version] };
  expect((await renderChart({ ...release, ...ref }, target)).map(describeObject)).toEqual(
    expect.arrayContaining([
      "Deployment apps/keda-operator",
      "CustomResourceDefinition scaledjobs.keda.sh",
    ]),
  );
});
