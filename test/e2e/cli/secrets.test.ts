// A Pulumi secret among a chart's values, which the chart spreads about in several encodings.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { filesIn, occurrences } from "../../support/diagnosis";
import { Project } from "../../support/project";

const SECRET = "https://hooks.example/T01?k=planted&v=1";
const ROTATED = "planted again";
const LEAKS = /planted|cGxhbnRl|BsYW50ZW|wbGFudGVk|706c616e746564/;

const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  annotations: { code: {{ .Values.hook | quote }} }
  {{- if .Values.broken }}
  labels: { hook: {{ printf "user:%s" .Values.hook | b64enc | printf "%s!" | quote }} }
  {{- end }}
spec:
  replicas: 0
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      containers:
        - name: app
          image: app
          args:
            - {{ printf "-hook-url=%s" .Values.hook | quote }}
            - {{ printf "-next=%s" (urlquery .Values.hook) | quote }}
            - {{ printf "-login=%s" (printf "user:%s" .Values.hook | b64enc) | quote }}
            - {{ toJson .Values | quote }}
            - {{ printf "%x" .Values.hook | quote }}
`;

let cluster: TestCluster;
let project: Project;

const setHook = (value: string) =>
  project.pulumi("ci", [
    ...["config", "set", "--secret", "--path", "scalebed:tenants.e2e.charts.app.values.hook"],
    value,
  ]);

beforeAll(async () => {
  [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
  await project.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
  await project.write("chart/templates/app.yaml", TEMPLATE);
  await project.writeStack("ci", {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    tenants: { e2e: { charts: { app: { chart: "./chart", values: { region: "westeurope" } } } } },
  });
  await setHook(SECRET);
});
afterAll(() => Promise.all([cluster?.stop(), project?.remove()]));

test("is not in the diagnosis of a failed suite, where the chart's other values are", async () => {
  const { all } = await project.scalebed(["run", "ci", "--keep", "--", "false"], { status: 1 });

  const files = filesIn(path.join(project.home, "diagnostics", "ci"));
  expect(occurrences({ ...files, all }, LEAKS)).toEqual([]);
  expect(files["clusters/cluster/objects/Deployment.yaml"]).toMatch(/-hook-url=\[secret\]/);
  expect(files["clusters/cluster/objects/Deployment.yaml"]).toContain("westeurope");
});

test("is not in an error or Pulumi's log, and neither is the value that it had before", async () => {
  await setHook(ROTATED);
  const broken = ["--set", "tenants.e2e.charts.app.values.broken=true"];

  const { all } = await project.scalebed(["run", "ci", "--keep", ...broken, "--", "true"], {
    status: 1,
  });

  const log = await readFile(path.join(project.home, "stacks", "ci", "pulumi.log"), "utf8");
  const files = filesIn(path.join(project.home, "diagnostics", "ci"));
  expect(occurrences({ ...files, all, log }, LEAKS)).toEqual([]);
  for (const text of [all, log]) expect(text).toMatch(/Invalid value: ".*\[secret\]/);
  expect(files["clusters/cluster/objects/Deployment.yaml"]).toMatch(/-hook-url=\[secret\]/);
});
