// What there is to diagnose of a stack, which may be up, half made, or dead.
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Subject } from "../../../diagnosis";
import type { Site } from "../../../diagnosis/investigation";
import { listIfPresent } from "../../../lib/host/files";
import { clusterFolder } from "../../../lib/host/folders";
import type { HandedOver } from "../../../components/suites/host/hand-over";
import type { Scope } from "../../../diagnosis/live/scope";
import { referencedStack } from "../../../components/core/model/dependents";
import { InputError } from "../../../lib/model/errors";
import type { StackOutputs } from "../../../components/core/model/outputs";
import { resolvePools, summarisePools } from "../../../components/pools/model/pools";
import { STATUS_CONFIG_MAP } from "../../../components/pools/model/scaling/status";
import { MACHINE_API_NAMESPACE } from "../../../components/platforms/openshift/model/machine-sets";
import { tenantNamespaces } from "../../../components/core/model/tenant-namespaces";
import { MAIN_CLUSTER, namedClustersOf, workerClusterName } from "../../../program/clusters";
import { platformOf } from "../../../program/platforms";
import type { StackSpec } from "../../../program/schema";
import { exportState } from "../backend";
import { deployedDefinition } from "../definition";
import { handOverOf } from "../hand-over";
import type { Stack } from "../stack";
import { declaredSecrets } from "../stack-secrets";
import { resourcesOf, revealed } from "../state";
import { checkTenant } from "../variables";
import { likelySecrets } from "./secrets";

const WORKER = workerClusterName("");

/** Either may be missing: the hand-over comes last in an `up`, and a stack outlives its file. */
interface Knowledge {
  handedOver?: HandedOver;
  spec?: StackSpec;
}

/** By the cluster's name. Before the hand-over, only the state's providers have them. */
async function kubeconfigsOf(stack: Stack, outputs?: StackOutputs): Promise<Map<string, string>> {
  if (outputs) {
    const found = new Map([[MAIN_CLUSTER, await readFile(outputs.kubeconfig, "utf8")]]);
    for (const [name, file] of Object.entries(outputs.workers ?? {}))
      found.set(workerClusterName(name), await readFile(file, "utf8"));
    return found;
  }
  return new Map(
    resourcesOf(await exportState(stack, { showSecrets: true })).flatMap(
      ({ type, urn, inputs }) => {
        const kubeconfig = revealed(inputs?.kubeconfig);
        const isCluster = type === "pulumi:providers:kubernetes" && typeof kubeconfig === "string";
        // A cluster's further providers have its name, a colon and their purpose.
        const [name = ""] = (urn.split("::").at(-1) ?? "").split(":");
        return isCluster ? [[name, kubeconfig]] : [];
      },
    ),
  );
}

function namespacesByTenant({ handedOver, spec }: Knowledge): Record<string, string[]> {
  const entries = handedOver
    ? Object.entries(handedOver.outputs.tenants).map(([name, t]) => [name, t.namespaces] as const)
    : Object.entries(spec?.tenants ?? {}).map(
        ([name, tenant]) => [name, tenantNamespaces(name, tenant, spec?.pr).byKey] as const,
      );
  return Object.fromEntries(entries.map(([name, byKey]) => [name, Object.values(byKey)]));
}

/** In doubt, a cluster counts as shared. */
function isOwn(name: string, { handedOver, spec }: Knowledge): boolean {
  if (name === MAIN_CLUSTER && handedOver) return handedOver.suite.standing === false;
  const section = spec && namedClustersOf(spec)[name];
  return section !== undefined && platformOf(section).createsCluster;
}

function scopeOf(name: string, known: Knowledge, tenant?: string): Scope {
  const { outputs, suite } = known.handedOver ?? {};
  const own = isOwn(name, known);
  const tenants = namespacesByTenant(known);
  const narrowed = tenant === undefined ? Object.values(tenants).flat() : tenants[tenant];
  const usual = suite?.openShift ? MACHINE_API_NAMESPACE : STATUS_CONFIG_MAP.namespace;
  return {
    namespaces: own && tenant === undefined ? undefined : narrowed,
    kedaNamespace: name === MAIN_CLUSTER ? (outputs ?? known.spec)?.keda?.namespace : undefined,
    autoscalerNamespace: own ? (outputs?.azure?.identity?.namespace ?? usual) : undefined,
  };
}

function poolsOf(name: string, { handedOver, spec }: Knowledge): Site["pools"] {
  const outputs = handedOver?.outputs;
  if (name !== MAIN_CLUSTER) return outputs?.kueue?.workers[name.slice(WORKER.length)]?.pools ?? {};
  return outputs?.pools ?? summarisePools(resolvePools(spec?.cluster.pools));
}

/** A stack on another stack's `local` cluster is served by that one's KEDA processes. */
function borrowedKeda({ project }: Stack, spec?: StackSpec): Site["processes"] {
  const base = spec && platformOf(spec.cluster).standing?.(spec.cluster).stack;
  if (base === undefined || referencedStack(base, project.name).stack !== base) return [];
  return [{ folder: clusterFolder(base, MAIN_CLUSTER), names: /^keda-/ }];
}

function settingOf({ handedOver, spec }: Knowledge): string[] {
  if (!handedOver) return spec ? [spec.cluster.platform] : [];
  const { platform, kubernetesVersion, keda, kueue } = handedOver.outputs;
  return [
    platform,
    `Kubernetes ${kubernetesVersion}`,
    ...(keda ? [`KEDA ${keda.version}`] : []),
    ...(kueue ? [`Kueue ${kueue.version}`] : []),
  ];
}

/** Undefined when the stack has no cluster, and has left no process's log on this machine. */
export async function subjectOf(stack: Stack, tenant?: string): Promise<Subject | undefined> {
  const definition = await deployedDefinition(stack).catch((error: unknown) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
  const spec = definition?.spec;
  const known = { spec, handedOver: await handOverOf(stack) };
  const kubeconfigs = await kubeconfigsOf(stack, known.handedOver?.outputs);
  const folders = await listIfPresent(path.join(stack.folder, "clusters"));
  if (kubeconfigs.size + folders.length === 0) return undefined;
  checkTenant(stack, tenant, namespacesByTenant(known));

  const workers = [...kubeconfigs.keys(), ...folders].filter((name) => name.startsWith(WORKER));
  const names = [MAIN_CLUSTER, ...new Set(workers.sort())];
  // An add-on beside somebody else's cluster has a folder of its own, such as `kueue-worker-a`.
  const clusterOf = (folder: string): string =>
    names.find((name) => [name, `kueue-${name}`].includes(folder)) ?? MAIN_CLUSTER;
  const sites = names.map((name) => ({
    name,
    kubeconfig: kubeconfigs.get(name),
    scope: scopeOf(name, known, tenant),
    pools: poolsOf(name, known),
    processes: [
      ...folders
        .filter((folder) => clusterOf(folder) === name)
        .map((folder) => ({ folder: clusterFolder(stack.name, folder) })),
      ...(name === MAIN_CLUSTER ? borrowedKeda(stack, spec) : []),
    ],
  }));
  return {
    stack: stack.name,
    setting: settingOf(known),
    sites,
    secrets: await likelySecrets(stack, known.handedOver),
    declaredSecrets: await declaredSecrets(stack, definition?.text),
    pulumiLog: stack.logFile,
  };
}
