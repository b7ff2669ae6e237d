// The example stack files, and the least that must change in each to preview it with no network.
import { readdir, readFile, symlink } from "node:fs/promises";
import path from "node:path";
import YAML from "yaml";
import { isGenerated } from "../../../cli/operations/generated-files";
import { packageRoot } from "../../../lib/host/folders";
import type { Project } from "../../support/project";

export interface Example {
  name: string;
  file: string;
  text: string;
  /** It is written for pull requests. */
  pr: boolean;
  needsKeda: boolean;
}

const STAND_IN = "stand-in";
const CONFIG_MAP = `{ apiVersion: v1, kind: ConfigMap, metadata: { name: "${STAND_IN}-{{ .Release.Name }}" } }`;

export async function findExamples(): Promise<Example[]> {
  const folder = path.join(packageRoot(), "stacks");
  const examples: Example[] = [];
  for (const entry of await readdir(folder)) {
    const name = /^Pulumi\.(.+)\.yaml$/.exec(entry)?.[1];
    if (name === undefined) continue;
    const file = path.join(folder, entry);
    const text = await readFile(file, "utf8");
    if (isGenerated(text)) continue;
    const { "scalebed:cluster": cluster, "scalebed:keda": keda } = YAML.parse(text).config;
    const needsKeda = cluster.platform === "existing" && (keda?.mode ?? "existing") === "existing";
    examples.push({ name, file, text, pr: text.includes("{pr}"), needsKeda });
  }
  return examples;
}

/** Writes the example into the project. Returns a test for the URNs that come from a stand-in. */
export async function makeOffline(
  project: Project,
  { name, text }: Example,
  spec: any,
): Promise<(urn: string) => boolean> {
  const content = YAML.parse(text);
  const { config } = content;
  const cluster = config["scalebed:cluster"];
  const chart = `./charts/${name}`;
  await project.write(
    `${chart}/Chart.yaml`,
    `{ apiVersion: v2, name: ${STAND_IN}, version: 1.0.0 }`,
  );
  await project.write(`${chart}/templates/map.yaml`, CONFIG_MAP);

  if (text.includes("./examples/"))
    await symlink(path.join(packageRoot(), "examples"), path.join(project.root, "examples"));

  const tenants = Object.values<any>(config["scalebed:tenants"] ?? {});
  for (const releases of [config["scalebed:charts"], ...tenants.map((each) => each?.charts)]) {
    for (const release of Object.values<any>(releases ?? {})) {
      Object.assign(release, { chart, version: undefined, digest: undefined });
    }
  }
  for (const [key, { source }] of Object.entries<any>(spec.manifests ?? {})) {
    if (/^https?:/.test(source)) throw new Error(`The manifests ${key} need a stand-in.`);
  }
  if (cluster.platform === "aks") {
    if (Object.values<any>(cluster.pools ?? {}).some(({ gpu }) => gpu))
      cluster.devicePlugin = { chart };
    if (cluster.autoscaler?.mode === "self-hosted") cluster.autoscaler.chart = chart;
  }
  if (cluster.stack)
    Object.assign(cluster, { stack: undefined, kubeconfigEnv: "SHARED_KUBECONFIG" });
  const kedaFromChart = spec.keda.source === "chart";
  if (kedaFromChart) config["scalebed:keda"] = { namespace: spec.keda.namespace, source: "module" };

  await project.write(`stacks/Pulumi.${name}.yaml`, YAML.stringify(content));
  return (urn) => urn.includes(STAND_IN) || (kedaFromChart && /:Keda\$.*\$kubernetes:/.test(urn));
}
