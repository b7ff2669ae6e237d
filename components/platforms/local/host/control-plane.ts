import path from "node:path";
import { Daemons } from "../../../../lib/host/daemons";
import { makePrivateFolder, removeTree, writePrivateFile } from "../../../../lib/host/files";
import { clusterFolder } from "../../../../lib/host/folders";
import { releasePorts, reservePorts, stablePorts } from "../../../../lib/host/ports";
import { shortHash } from "../../../../lib/model/names";
import { DEFAULT_KUBERNETES_VERSION } from "../../../../lib/model/versions";
import { STORE } from "../../../core/host/dead-cluster";
import type { Owner } from "../../../core/model/marks";
import { defaultClusterName, featureGatesOf } from "../../../pools/model";
import { SERVICE_PROXY } from "../../../processes/host";
import type { LocalClusterArgs } from "../model/args";
import { SPARE_SILENT_PODS } from "../model/silent-pods";
import { daemonFor, filesFor, type LocalProcess, type ProcessSettings } from "./processes";

export interface ControlPlaneSpec extends Omit<ProcessSettings, "port"> {
  /** The name of the kubeconfig's context. */
  name: string;
}

export interface ControlPlane {
  kubeconfig: string;
  port: number;
}

/** These keep no state, so they can be started again at any time. */
function controllersOf({ kwok = true }: ControlPlaneSpec): LocalProcess[] {
  return [
    "kube-controller-manager",
    "kube-scheduler",
    ...(kwok ? (["kwok", SERVICE_PROXY] as const) : []),
  ];
}

function revisionOf(name: LocalProcess, spec: ControlPlaneSpec): string | undefined {
  const files = filesFor(name, spec);
  return files && shortHash([JSON.stringify(files), ...(name === "kwok" ? SPARE_SILENT_PODS : [])]);
}

async function startAll(
  names: LocalProcess[],
  spec: ControlPlaneSpec,
  port: number,
): Promise<void> {
  const daemons = new Daemons(spec.folder);
  for (const name of names) {
    await daemons.stop(name);
    const serves = name === "kwok" && spec.nodeMetrics;
    const ports = serves ? await stablePorts(path.join(spec.folder, name), ["usage"]) : undefined;
    for (const [file, text] of Object.entries(filesFor(name, spec, ports?.usage) ?? {}))
      await writePrivateFile(path.join(spec.folder, file), text);
    const daemon = await daemonFor(name, { ...spec, port });
    await daemons.start({ ...daemon, revision: revisionOf(name, spec) });
  }
}

async function waitForApi(folder: string, kubeconfig: string): Promise<void> {
  // Loaded only now, so that it overlaps with the API server's start.
  const { Connection } = await import("../../../../lib/kube/connection");
  const { waitUntil } = await import("../../../../lib/kube/wait");
  const connection = new Connection(kubeconfig);
  const obstacle = async (): Promise<undefined> => {
    await new Daemons(folder).assertRunning(STORE);
    await connection.text("GET", "/readyz", { timeoutMs: 5000 });
  };
  await waitUntil("the API server", obstacle, { timeoutMs: 180_000, intervalMs: 50 });
}

/** Starts etcd and the API server, in place of whatever the folder held, and waits for neither. */
export async function launchStore(spec: ControlPlaneSpec): Promise<ControlPlane> {
  const { folder, name } = spec;
  await removeControlPlane(folder);
  await makePrivateFolder(folder);
  const { port } = await reservePorts(folder, ["port"]);
  await startAll(["etcd"], spec, port);
  const kubeconfig = await (await import("./credentials")).writeCredentials(folder, name, port);
  await startAll(["kube-apiserver"], spec, port);
  return { kubeconfig, port };
}

/**
 * Starts a new cluster. A failure leaves no process behind.
 *
 * @param launched What `launchStore` gave for this spec, if it has run already.
 */
export async function startControlPlane(
  spec: ControlPlaneSpec,
  launched?: ControlPlane,
): Promise<ControlPlane> {
  const { folder } = spec;
  try {
    const plane = launched ?? (await launchStore(spec));
    await waitForApi(folder, plane.kubeconfig);
    await startAll(controllersOf(spec), spec, plane.port);
    return plane;
  } catch (error) {
    // The folder stays, for its logs.
    await new Daemons(folder).stopAll();
    throw error;
  }
}

export async function deadProcesses(
  spec: ControlPlaneSpec,
): Promise<{ store: LocalProcess[]; controllers: LocalProcess[] }> {
  const daemons = new Daemons(spec.folder);
  return { store: await daemons.dead(STORE), controllers: await daemons.dead(controllersOf(spec)) };
}

/** The processes that run with other settings than the spec asks for. etcd has none that can change. */
export async function outdatedProcesses(spec: ControlPlaneSpec): Promise<LocalProcess[]> {
  const names = ["kube-apiserver" as const, ...controllersOf(spec)];
  const running = await Promise.all(names.map((name) => new Daemons(spec.folder).revisionOf(name)));
  return names.filter((name, index) => running[index] !== revisionOf(name, spec));
}

/** Restarts the controllers that have died, and whatever is outdated. The cluster's objects stay. */
export async function restartProcesses(
  spec: ControlPlaneSpec,
  { kubeconfig, port }: ControlPlane,
): Promise<void> {
  const [{ controllers }, outdated] = await Promise.all([
    deadProcesses(spec),
    outdatedProcesses(spec),
  ]);
  const names = new Set([...outdated, ...controllers]);
  const restartsKwok = names.delete("kwok");
  await startAll([...names], spec, port);
  await waitForApi(spec.folder, kubeconfig);
  if (!restartsKwok) return;
  await new Daemons(spec.folder).stop("kwok");
  await (await import("./kwok-leases")).releaseNodes(kubeconfig);
  await startAll(["kwok"], spec, port);
}

/** Ends every process that was started for the cluster, add-ons too, and removes its files. */
export async function removeControlPlane(folder: string): Promise<void> {
  await new Daemons(folder).stopAll();
  await releasePorts(folder);
  await removeTree(folder);
}

/** The control plane of the stack's cluster `name`. */
export function controlPlaneSpecOf(
  owner: Owner,
  name: string,
  args: LocalClusterArgs,
): ControlPlaneSpec {
  return {
    folder: clusterFolder(owner.stack, name),
    name: args.name ?? defaultClusterName(owner, name),
    kubernetesVersion: args.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION,
    featureGates: featureGatesOf(args),
    ...(args.podRules && { podRules: args.podRules }),
    ...(args.nodeMetrics && { nodeMetrics: true }),
  };
}
