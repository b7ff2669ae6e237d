import net from "node:net";
import path from "node:path";
import { Daemons, LEAN_HEAP } from "../../../lib/host/daemons";
import { writePrivateFile } from "../../../lib/host/files";
import { ensureProgram, type Program } from "../../../lib/host/tools";
import { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { SECRET } from "../../../lib/model/kinds";
import { renderKubeconfig } from "../../../lib/model/kubeconfig/write";
import { kubeconfigFileOf, type HostProcess } from "../model/host-process";

const TEN_YEARS_IN_SECONDS = 315_360_000;

async function accountKubeconfig(
  client: KubeClient,
  account: HostProcess["account"],
): Promise<string> {
  const url = await client.pathOf({ apiVersion: "v1", kind: "ServiceAccount", ...account });
  const { status } = await client.connection.json<{ status: { token: string } }>(
    "POST",
    `${url}/token`,
    {
      body: { spec: { expirationSeconds: TEN_YEARS_IN_SECONDS } },
    },
  );
  return renderKubeconfig({
    name: account.name,
    namespace: account.namespace,
    server: client.connection.server,
    certificateAuthority: client.connection.authority?.toString(),
    credentials: { token: status.token },
  });
}

async function writeFiles(
  client: KubeClient,
  folder: string,
  { files = {}, mounts = {} }: HostProcess,
): Promise<void> {
  for (const [file, text] of Object.entries(files)) {
    await writePrivateFile(path.join(folder, file), text);
  }
  for (const [mount, secret] of Object.entries(mounts)) {
    const url = await client.pathOf({ ...SECRET, ...secret });
    const { data = {} } = await client.connection.json<{ data?: Record<string, string> }>(
      "GET",
      url,
    );
    for (const [key, value] of Object.entries(data)) {
      await writePrivateFile(
        path.join(folder, mount, key),
        Buffer.from(value, "base64").toString(),
      );
    }
  }
}

function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect(port, "127.0.0.1").once("error", () => resolve(false));
    socket.once("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });
}

async function startProcess(
  client: KubeClient,
  folder: string,
  process: HostProcess<Program>,
): Promise<void> {
  const { program: name, version, args, env, account, ports } = process;
  const daemons = new Daemons(folder);
  await writeFiles(client, folder, process);
  const file = path.join(folder, kubeconfigFileOf(name));
  await writePrivateFile(file, await accountKubeconfig(client, account));
  await daemons.start({
    name,
    program: await ensureProgram({ program: name, version }),
    args,
    ports,
    env: { ...LEAN_HEAP, ...env, KUBECONFIG: file },
  });
  const obstacle = async (): Promise<string | undefined> => {
    await daemons.assertRunning([name]);
    const open = await Promise.all(ports.map(isListening));
    return open.every(Boolean) ? undefined : `it does not listen. See ${daemons.logFile(name)}`;
  };
  await waitUntil(name, obstacle, { timeoutMs: 180_000, intervalMs: 25 });
}

/** Starts an add-on's processes beside a local cluster, and returns when their ports are open. */
export async function startAddonProcesses(
  folder: string,
  kubeconfig: string,
  processes: readonly HostProcess<Program>[],
): Promise<void> {
  const client = new KubeClient(kubeconfig);
  const starts = new Map<string | undefined, Promise<void>>();
  for (const process of processes) {
    const turn = starts.get(process.after) ?? Promise.resolve();
    starts.set(
      process.program,
      turn.then(() => startProcess(client, folder, process)),
    );
  }
  await Promise.all(starts.values());
}
