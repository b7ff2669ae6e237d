import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { Daemons } from "../../../lib/host/daemons";
import { writeRecord } from "../../../lib/host/files";
import { compiledScript } from "../../../lib/host/folders";
import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { waitUntil } from "../../../lib/kube/wait";
import { NODE, type Node } from "../../../lib/model/node";
import { isElastic } from "../model/pools";
import { planBounds } from "../model/scaling/bounds";
import { trackNode } from "../model/scaling/tracked";
import { configFile, EMULATOR_DAEMON, readyFile, type EmulatorConfig } from "./config";
import { loadBackend, type NodeBackend } from "./node-backend";
import { settlePools } from "./settle";
import { withdrawStatus } from "./status-publisher";

/** By default V8 lets short-lived objects, which is nearly all of ours, take tens of MiB. */
const NODE_FLAGS = ["--max-semi-space-size=2"];

async function connect(
  config: EmulatorConfig,
): Promise<{ client: KubeClient; backend: NodeBackend }> {
  const client = new KubeClient(config.kubeconfig);
  return { client, backend: await loadBackend(config.backend, { client, folder: config.folder }) };
}

async function startDaemon(config: EmulatorConfig, { environment }: NodeBackend): Promise<void> {
  const { folder } = config;
  const daemons = new Daemons(folder);
  await writeRecord(configFile(folder), config);
  await daemons.start({
    name: EMULATOR_DAEMON,
    program: process.execPath,
    args: [...NODE_FLAGS, compiledScript("components/pools/host/main"), folder],
    env: environment,
  });
  const obstacle = async (): Promise<string | undefined> => {
    await daemons.assertRunning([EMULATOR_DAEMON]);
    return existsSync(readyFile(folder)) ? undefined : `see ${daemons.logFile(EMULATOR_DAEMON)}`;
  };
  await waitUntil("the pool emulator to start", obstacle, { timeoutMs: 60_000, intervalMs: 20 });
}

/** Brings the pools within their bounds, and leaves the emulator running if any can change size. */
export async function startPools(config: EmulatorConfig): Promise<void> {
  await stopPools(config.folder);
  const { client, backend } = await connect(config);
  await settlePools(client, backend, config.pools);
  if (!config.pools.some(isElastic)) return withdrawStatus(client);
  try {
    await startDaemon(config, backend);
  } catch (error) {
    await stopPools(config.folder);
    throw error;
  }
}

/** Stops the emulator. The nodes stay, so that what runs on them can still be shut down. */
export async function stopPools(folder: string): Promise<void> {
  await new Daemons(folder).stop(EMULATOR_DAEMON);
  await Promise.all(
    [configFile(folder), readyFile(folder)].map((file) => rm(file, { force: true })),
  );
}

/** What `startPools` would put right; undefined when all is well. */
export async function poolsProblem(config: EmulatorConfig): Promise<string | undefined> {
  const { folder, pools } = config;
  if (pools.some(isElastic) && !(await new Daemons(folder).isRunning(EMULATOR_DAEMON))) {
    return "The pool emulator is not running.";
  }
  try {
    const { client, backend } = await connect(config);
    const nodes = (await client.list<Node>(NODE)).map((node) =>
      trackNode(node, backend.owns(node)),
    );
    // An elastic pool is the emulator's to refill, and may be half-way through that.
    const [lacking] = planBounds(
      pools.filter((pool) => !isElastic(pool)),
      nodes,
      [],
    ).join;
    return lacking && `A node of pool ${lacking.pool.name} is missing or not Ready.`;
  } catch (error) {
    // The cluster is on this machine, so silence means that it is down. Its own resource restarts it.
    if (error instanceof KubeError && error.transient) return error.message;
    throw error;
  }
}
