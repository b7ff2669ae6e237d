// The process of the real cluster autoscaler. The emulator starts it, once it has a cloud to serve.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { Daemons, LEAN_HEAP } from "../../../lib/host/daemons";
import { digestOfFile, writePrivateFile, writeRecord } from "../../../lib/host/files";
import { absent } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { parseDuration } from "../../../lib/model/duration";
import { NODE, type Node } from "../../../lib/model/node";
import type { Taint } from "../../../lib/model/taints";
import { changeTaints } from "../live/node-taints";
import { AUTOSCALER_FILES, autoscalerFlags, CLOUD_CONFIG } from "../model/autoscaler-flags";
import { STATUS_CONFIG_MAP } from "../model/scaling/status";
import { LEAVING_TAINT } from "../model/scaling/tracked";
import { AUTOSCALER_DAEMON, type EmulatorConfig } from "./config";
import type { Emulation } from "./emulation";
import { withdrawStatus } from "./status-publisher";

const START_MS = 2 * 60_000;

/** It steers new pods away from a node that the autoscaler hopes to remove. */
const CANDIDATE_TAINT: Taint = {
  key: "DeletionCandidateOfClusterAutoscaler",
  effect: "PreferNoSchedule",
};

/** Serves the cloud to the binary, and returns when that has finished its first scan. */
export async function startClusterAutoscaler(
  { client, cloud, pools, backend: { joinTimeoutMs }, signal }: Emulation,
  { folder, kubeconfig, scaleDownAfterMs, autoscaler }: EmulatorConfig,
  program: string,
): Promise<void> {
  const { serveCloud } = await import("./externalgrpc-service");
  await serveCloud(cloud, AUTOSCALER_FILES.socket, signal);
  await withdrawStatus(client);
  await writeRecord(path.join(folder, AUTOSCALER_FILES.cloudConfig), CLOUD_CONFIG);
  await writePrivateFile(path.join(folder, AUTOSCALER_FILES.kubeconfig), kubeconfig);
  const daemons = new Daemons(folder);
  const started = new Date();
  await daemons.start({
    name: AUTOSCALER_DAEMON,
    program,
    args: autoscalerFlags({ pools, scaleDownAfterMs, joinTimeoutMs }, autoscaler?.extraArgs),
    env: LEAN_HEAP,
    revision: await digestOfFile(program),
  });
  // Pools with our own autoscaler need not load its parser.
  const { readAutoscalerStatus } = await import("../live/autoscaler-status");
  const obstacle = async (): Promise<string | undefined> => {
    await daemons.assertRunning([AUTOSCALER_DAEMON]);
    const status = await readAutoscalerStatus(client);
    const hasScanned = status?.running && status.time >= started;
    return hasScanned ? undefined : `see ${daemons.logFile(AUTOSCALER_DAEMON)}`;
  };
  const firstScanMs = parseDuration(autoscaler?.extraArgs?.["scan-interval"] ?? "") ?? 0;
  await waitUntil("the cluster autoscaler to start", obstacle, {
    timeoutMs: START_MS + firstScanMs,
  });
}

/** Stops the real autoscaler if it has run here, and clears up what it leaves in the cluster. */
export async function dismissClusterAutoscaler(
  { client, backend }: Emulation,
  folder: string,
): Promise<void> {
  const cloudConfig = path.join(folder, AUTOSCALER_FILES.cloudConfig);
  if (!existsSync(cloudConfig)) return;
  await new Daemons(folder).stop(AUTOSCALER_DAEMON);
  await client.delete(STATUS_CONFIG_MAP);
  for (const node of await client.list<Node>(NODE)) {
    if (!backend.owns(node)) continue;
    const { name } = node.metadata;
    const has = (key: string): boolean =>
      node.spec?.taints?.some((each) => each.key === key) ?? false;
    // It cordons a node that it drains. Settling the pools lifts the taint that goes with that.
    if (has(LEAVING_TAINT))
      await client.patch({ ...NODE, name }, { spec: { unschedulable: false } }).catch(absent);
    if (has(CANDIDATE_TAINT.key))
      await changeTaints(client, name, { remove: [CANDIDATE_TAINT] }).catch(absent);
  }
  await rm(path.join(folder, AUTOSCALER_FILES.kubeconfig), { force: true });
  // Last, so that an attempt that is cut short is made again.
  await rm(cloudConfig);
}

/** Why the real autoscaler must be started again; undefined when it need not. */
export async function clusterAutoscalerProblem(
  folder: string,
  program: string,
): Promise<string | undefined> {
  const daemons = new Daemons(folder);
  if (!(await daemons.isRunning(AUTOSCALER_DAEMON)))
    return "The cluster autoscaler is not running.";
  const revision = existsSync(program) ? await digestOfFile(program) : undefined;
  if (revision === (await daemons.revisionOf(AUTOSCALER_DAEMON))) return undefined;
  return `${program} has changed since the cluster autoscaler was started.`;
}
