// The protocol of client-go's credential plugins.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import YAML from "yaml";
import { z } from "zod";
import { hasCode, messageOf } from "../../model/errors";
import { EXEC_EXTENSION } from "../../model/kubeconfig/current";
import type { ClusterEntry } from "../../model/kubeconfig/parse";
import type { ExecPlugin } from "../../model/kubeconfig/user";
import type { Credential } from "./renewal";

const execCredential = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

function execInfo(plugin: ExecPlugin, entry: ClusterEntry, interactive: boolean): string {
  const { extensions, "certificate-authority": _, ...cluster } = entry;
  const config = extensions?.find(({ name }) => name === EXEC_EXTENSION)?.extension ?? null;
  return JSON.stringify({
    kind: "ExecCredential",
    apiVersion: plugin.apiVersion,
    spec: { ...(plugin.provideClusterInfo && { cluster: { ...cluster, config } }), interactive },
  });
}

async function outputOf(plugin: ExecPlugin, cluster: ClusterEntry): Promise<string> {
  const interactive = plugin.interactiveMode !== "Never" && isatty(0);
  if (plugin.interactiveMode === "Always" && !interactive) {
    throw new Error("needs a terminal, and there is none. Its interactiveMode is Always.");
  }
  const own = Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value ?? ""]));
  const child = spawn(plugin.command, plugin.args ?? [], {
    env: { ...process.env, ...own, KUBERNETES_EXEC_INFO: execInfo(plugin, cluster, interactive) },
    stdio: [interactive ? "inherit" : "ignore", "pipe", "pipe"],
  });
  let [output, said] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    // It may be waiting for the user to enter a code that it shows here.
    process.stderr.write(chunk);
    said = (said + chunk).slice(-500);
  });
  await once(child, "close").catch((error: unknown) => {
    if (!hasCode(error, "ENOENT")) throw new Error(`cannot start: ${messageOf(error)}`);
    throw new Error(`is not installed, or not on PATH. ${plugin.installHint ?? ""}`.trim());
  });
  if (child.exitCode === 0) return output;
  throw new Error(`ended with ${child.exitCode ?? child.signalCode ?? ""}: ${said.trim()}`);
}

/** No message quotes the output, which holds credentials. */
function credentialIn(output: string): Credential {
  const document = YAML.parseDocument(output);
  const parsed = execCredential.safeParse(document.errors.length > 0 || document.toJS());
  const status = parsed.data?.status ?? {};
  const { token, clientCertificateData: cert, clientKeyData: key } = status;
  if (!token && !(cert && key)) {
    throw new Error("printed no ExecCredential with a token, or with a certificate and its key.");
  }
  return {
    authorization: token ? `Bearer ${token}` : undefined,
    identity: cert && key ? { cert, key } : undefined,
    expires: status.expirationTimestamp ? Date.parse(status.expirationTimestamp) : undefined,
  };
}

export async function runExecPlugin(
  plugin: ExecPlugin,
  cluster: ClusterEntry,
): Promise<Credential> {
  try {
    return credentialIn(await outputOf(plugin, cluster));
  } catch (error) {
    throw new Error(`the credential plugin ${plugin.command} ${messageOf(error)}`, {
      cause: error,
    });
  }
}
