// What Pulumi itself takes, with programs that have nothing of Scalebed in them.
import { Project } from "../../test/support/project";
import { seconds } from "../harness";

const PREAMBLE = `
const k8s = require("@pulumi/kubernetes");
const kubeconfig = process.env.BASELINE_KUBECONFIG;
const provider = new k8s.Provider("cluster", { kubeconfig, upsertExistingObjects: true });
`;

/** Seconds that the last of `runs` updates takes. */
async function plainUp(kubeconfigFile: string, program: string, runs = 1): Promise<number> {
  const project = await Project.create({ BASELINE_KUBECONFIG: kubeconfigFile });
  try {
    await project.write("program/index.js", PREAMBLE + program);
    const { stdout } = await project.run("sh", [
      "-c",
      'eval "$(node_modules/scalebed/bin/scalebed env)" && env -0',
    ]);
    const env = Object.fromEntries(stdout.split("\0").map((line) => line.split(/=(.*)/s, 2)));
    const pulumi = (...args: string[]) =>
      project.run("pulumi", [...args, "--non-interactive"], { env });
    const up = () => pulumi("up", "--yes", "--skip-preview");
    await pulumi("stack", "init", "baseline");
    for (let run = 1; run < runs; run++) await up();
    return await seconds(up);
  } finally {
    await project.remove();
  }
}

export const ONE_NAMESPACE = "`pulumi up` of one namespace";

/** The least that a stack can do on a cluster. */
export function oneNamespace(kubeconfigFile: string): Promise<number> {
  return plainUp(kubeconfigFile, 'new k8s.core.v1.Namespace("baseline", {}, { provider });');
}

/** An update with no changes of the Kubernetes objects in a stack's stored state, and of nothing else. */
export function unchangedObjects(kubeconfigFile: string, state: string): Promise<number> {
  const resources: { type: string; inputs: object }[] =
    JSON.parse(state).checkpoint.latest.resources;
  const objects = resources.filter(({ type }) => type.startsWith("kubernetes:"));
  const program = `${JSON.stringify(objects.map(({ type, inputs }) => [type, inputs]))}.forEach(([type, object], index) =>
    new (require("@pulumi/pulumi").CustomResource)(type, String(index), object, { provider }));`;
  return plainUp(kubeconfigFile, program, 2);
}

/** Installs a chart into `default` with Pulumi's own Chart resource. It waits for nothing, which favours it. */
export function pulumiChart(kubeconfigFile: string, chart: string): Promise<number> {
  const args = JSON.stringify({ chart, namespace: "default", skipAwait: true });
  return plainUp(kubeconfigFile, `new k8s.helm.v4.Chart("chart", ${args}, { provider });`);
}
