import path from "node:path";
import YAML from "yaml";
import { run } from "../../lib/host/run";
import { ensureProgram } from "../../lib/host/tools";
import * as charts from "../../test/support/charts";
import { Project } from "../../test/support/project";
import { pulumiChart } from "../baselines/plain-pulumi";
import { seconds, type Scenario } from "../harness";

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

const fields = (count: number, schema: object): object => ({
  type: "object",
  properties: Object.fromEntries(times(count, (index) => [`field${index}`, schema])),
});

/** 600 described fields, or about 200 KB: the size of a CRD that embeds a pod's template. */
function largeCrd(index: number): string {
  const definition: any = charts.crd(`Widget${index}`);
  const leaf = { type: "string", description: "What this field is for. ".repeat(10) };
  definition.spec.versions[0].schema.openAPIV3Schema = fields(1, fields(30, fields(20, leaf)));
  return YAML.stringify(definition, { aliasDuplicateObjects: false });
}

/** Ten objects, in the proportions of a monitoring chart. */
function component(index: number): object[] {
  const name = `part-${index}`;
  const spec = { selector: { app: name }, ports: [{ port: 80 }] };
  return [
    charts.object("v1", "ServiceAccount", name),
    charts.clusterRole(name),
    charts.binding("ClusterRoleBinding", name, name, name),
    ...times(2, (each) => charts.configMap(`${name}-${each}`, { data: { key: "value" } })),
    charts.object("v1", "Service", name, { spec }),
    charts.deployment(name, { serviceAccountName: name }),
    ...times(3, (each) => charts.object("example.com/v1", `Widget${index}`, `${name}-${each}`)),
  ];
}

/** Gives the seconds that it took. */
type Install = (project: Project, chart: string, kubeconfig: string) => Promise<number>;

/** Each install gets a new cluster, so that none finds another's CRDs. */
async function timeToInstall(install: Install): Promise<number> {
  const project = await Project.create();
  try {
    const crds = Object.fromEntries(times(10, (index) => [`crds/${index}.yaml`, largeCrd(index)]));
    const folder = path.join(project.root, "large");
    const chart = await charts.writeChart(folder, times(10, component).flat(), crds);
    const keda = { mode: "none" };
    await project.writeStack("base", { cluster: { platform: "local" }, keda });
    await project.writeStack("large", {
      cluster: { platform: "existing", stack: "base" },
      keda,
      charts: { large: { chart, namespace: "large" } },
    });
    await project.scalebed(["up", "base"]);
    const kubeconfig = path.join(project.home, "stacks", "base", "kubeconfigs", "admin");
    return await install(project, chart, kubeconfig);
  } finally {
    await project.remove();
  }
}

export const scenario: Scenario = {
  async round() {
    const helm = await ensureProgram("helm");
    const flags = ["--wait", "--namespace", "large", "--create-namespace"];
    const value = await timeToInstall((_, chart, KUBECONFIG) =>
      seconds(() => run(helm, ["install", "large", chart, ...flags], { env: { KUBECONFIG } })),
    );
    const baseline = { what: "`helm install --wait`", value };
    return [
      {
        what: "`up` of a chart of 100 objects and 10 large CRDs, on a standing cluster",
        value: await timeToInstall((project) => seconds(() => project.scalebed(["up", "large"]))),
        unit: "s",
        baseline,
        limit: 2,
      },
      {
        what: "Plain Pulumi's Chart resource with the same chart",
        value: await timeToInstall((_, chart, kubeconfig) => pulumiChart(kubeconfig, chart)),
        unit: "s",
        baseline,
      },
    ];
  },
};
