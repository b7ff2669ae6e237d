import os from "node:os";
import path from "node:path";
import { cacheFolder } from "../../../lib/host/folders";
import { ProgramError, run } from "../../../lib/host/run";
import { ensureProgram } from "../../../lib/host/tools";
import { InputError } from "../../../lib/model/errors";
import { apiVersionsOf, BUILT_IN_KINDS, inNamespace, isCrd } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";
import { parseManifests } from "../../../lib/model/manifests";
import { printable } from "../../../lib/model/urls";
import { spellingsOf, type ChartRef } from "../model/source";
import { fetchChart } from "./fetch";

export interface ChartRelease extends ChartRef {
  releaseName: string;
  namespace: string;
  values?: Record<string, unknown>;
  /** The values hold a secret, so Helm's messages, which may quote it in any form, are withheld. */
  secret?: boolean;
}

/** What a chart sees in `.Capabilities`. */
export interface RenderTarget {
  /** Such as `1.34`. */
  kubernetesVersion: string;
  /** Besides Kubernetes' own, such as `keda.sh/v1alpha1` and `keda.sh/v1alpha1/ScaledObject`. */
  apiVersions?: readonly string[];
}

export interface RenderOptions {
  /** Default: UTC. */
  timeZone?: string;
  /** Sets `.Release.IsUpgrade`. */
  isUpgrade?: boolean;
  /** The cluster that `lookup` reads. Default: none, so it finds nothing. */
  kubeconfigFile?: string;
}

/** Helm with none of the user's clusters, settings, repositories or plugins. */
function isolatedEnvironment({
  timeZone = "UTC",
  kubeconfigFile = os.devNull,
}: RenderOptions): Record<string, string | undefined> {
  const theirs = Object.keys(process.env).filter((name) => name.startsWith("HELM_"));
  const empty = path.join(cacheFolder(), "helm");
  return {
    ...Object.fromEntries(theirs.map((name) => [name, undefined])),
    HELM_CACHE_HOME: empty,
    HELM_CONFIG_HOME: empty,
    HELM_DATA_HOME: empty,
    DOCKER_CONFIG: empty,
    KUBECONFIG: kubeconfigFile,
    TZ: timeZone,
  };
}

/** JSON is YAML, but for a few characters that YAML forbids or takes for line breaks. */
function asYaml(values: object): string {
  return JSON.stringify(values).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function complaint(error: ProgramError, secret = false): string {
  const said = error.stderr.replace(/^Error: |\s*Use --debug flag.*/gm, "").trim() || error.message;
  if (!secret) return said;
  const place = /[\w./-]+\/templates\/[\w./-]+(:\d+)*/.exec(said)?.[0] ?? "it";
  return `Helm refused ${place}. Its message is withheld, because it may quote a secret value.`;
}

/** Checks a chart once, and gives a function that runs `helm template` on it. */
export async function chartTemplater(
  release: ChartRelease,
): Promise<(target: RenderTarget, options?: RenderOptions) => Promise<string>> {
  const { chart, version, releaseName, namespace, values = {}, secret } = release;
  const [file, program] = await Promise.all([fetchChart(release), ensureProgram("helm")]);
  const helm = async (args: string[], input = "", how: RenderOptions = {}): Promise<string> => {
    const options = { env: isolatedEnvironment(how), input, timeoutMs: 300_000 };
    const output = await run(program, args, options).catch((error: unknown) => {
      if (!(error instanceof ProgramError)) throw error;
      throw new InputError(`Cannot render ${printable(chart)}: ${complaint(error, secret)}`);
    });
    // `run` drops the last line break, which belongs to a block of text that ends the output.
    return `${output}\n`;
  };

  const spellings = version === undefined ? [] : spellingsOf(version);
  if (version !== undefined && !spellings.some((spelling) => file.endsWith(`-${spelling}.tgz`))) {
    const found = /^version: "?([^"\n]+)/m.exec(await helm(["show", "chart", file]))?.[1] ?? "";
    if (!spellings.includes(found)) {
      throw new InputError(`${printable(chart)} is version ${found}, not ${version}.`);
    }
  }

  return ({ kubernetesVersion, apiVersions = [] }, how = {}) => {
    // Helm's own list has no kinds, so charts that ask for one would fall back to removed APIs.
    const served = new Set([...apiVersionsOf(BUILT_IN_KINDS), ...apiVersions]);
    const flags = [
      "--include-crds",
      "--skip-tests",
      "--values=-",
      ...(how.isUpgrade ? ["--is-upgrade"] : []),
      ...(how.kubeconfigFile === undefined ? [] : ["--dry-run=server"]),
      `--namespace=${namespace}`,
      `--kube-version=${kubernetesVersion.replace(/^\d+\.\d+$/, "$&.0")}`,
      ...[...served].map((apiVersion) => `--api-versions=${apiVersion}`),
    ];
    return helm(["template", ...flags, "--", releaseName, file], asYaml(values), how);
  };
}

/** The objects in Helm's output, each with its namespace. */
export function renderedObjects(output: string, { chart, namespace }: ChartRelease): Manifest[] {
  return inNamespace(parseManifests(output, `What ${printable(chart)} renders`), namespace);
}

/** The names of the CRDs that Helm's output has from `crds/` folders. It prints those first. */
export function crdFolderOf(output: string): string[] {
  const files = output.split(/^(?=# Source: )/m);
  const last = files.findLastIndex((file) =>
    /^# Source: [^/]+(\/charts\/[^/]+)*\/crds\//.test(file),
  );
  const objects = parseManifests(files.slice(0, last + 1).join(""));
  return objects.filter(isCrd).map(({ metadata }) => metadata.name);
}

/** A chart's objects, with its CRDs and its hooks but not its tests. No cluster is contacted. */
export async function renderChart(
  release: ChartRelease,
  target: RenderTarget,
): Promise<Manifest[]> {
  const template = await chartTemplater(release);
  return renderedObjects(await template(target), release);
}
