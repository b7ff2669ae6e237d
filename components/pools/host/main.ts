// The pool emulator's process. Its one argument is the cluster's folder.
import { setTimeout as sleep } from "node:timers/promises";
import { Daemons } from "../../../lib/host/daemons";
import { readRecord, writePrivateFile } from "../../../lib/host/files";
import type { ProcessIdentity } from "../../../lib/host/process-identity";
import { KubeClient } from "../../../lib/kube/client";
import { messageOf, ScalebedError } from "../../../lib/model/errors";
import { configFile, EMULATOR_DAEMON, readyFile, type EmulatorConfig } from "./config";
import { Emulator } from "./emulator";
import { loadBackend } from "./node-backend";

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${line}`);
}

/** Without its record, nothing could find this process to stop it: the folder was removed or reused. */
async function untilDisowned(folder: string): Promise<void> {
  const file = new Daemons(folder).recordFile(EMULATOR_DAEMON);
  while ((await readRecord<ProcessIdentity>(file))?.pid === process.pid) await sleep(1000);
}

async function emulate(folder: string): Promise<void> {
  const config = await readRecord<EmulatorConfig>(configFile(folder));
  if (!config) throw new ScalebedError(`There is no ${configFile(folder)}.`);
  const { kubeconfig, pools, scaleDownAfterMs } = config;
  const client = new KubeClient(kubeconfig);
  const backend = await loadBackend(config.backend, { client, folder });
  const { signal } = new AbortController();
  const emulator = await Emulator.connect({
    client,
    backend,
    pools,
    scaleDownAfterMs,
    signal,
    log,
  });
  await writePrivateFile(readyFile(folder), "");
  log(`Watching pools ${pools.map(({ name }) => name).join(", ")}`);
  await emulator.run();
}

const [, , folder = "."] = process.argv;
Promise.race([emulate(folder), untilDisowned(folder)]).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error instanceof ScalebedError ? messageOf(error) : error);
    process.exit(1);
  },
);
