// Where a cluster's Service proxy keeps its socket, its port and its routes.
import { rm } from "node:fs/promises";
import path from "node:path";
import type { Daemon } from "../../../lib/host/daemons";
import { listIfPresent, readIfPresent, readRecord, writeRecord } from "../../../lib/host/files";
import { compiledScript } from "../../../lib/host/folders";
import { holderOfPort, savedPorts, stablePorts } from "../../../lib/host/ports";
import { isAlive, type ProcessIdentity } from "../../../lib/host/process-identity";
import { shortHash } from "../../../lib/model/names";
import { ADMIN_KUBECONFIG } from "../../core/host/dead-cluster";
import { MAIN_CLUSTER } from "../../core/model/stack";
import type { Route } from "../model/routes";

export const SERVICE_PROXY = "service-proxy";

/** In the cluster's private folder. Only the API server uses it. */
export const PROXY_SOCKET = "services.sock";

export const proxyFolder = (cluster: string): string => path.join(cluster, SERVICE_PROXY);

const routesFolder = (cluster: string): string => path.join(proxyFolder(cluster), "routes");

/** @param home The process's own folder, which no process of any stack shares. */
const routeFile = (cluster: string, home: string): string =>
  path.join(routesFolder(cluster), `${shortHash([home])}.json`);

export async function serviceProxy(cluster: string): Promise<Daemon> {
  const { proxy } = await stablePorts(proxyFolder(cluster), ["proxy"]);
  const script = compiledScript("components/processes/host/proxy-main");
  return {
    name: SERVICE_PROXY,
    program: process.execPath,
    args: ["--max-semi-space-size=1", script, String(proxy)],
  };
}

export interface ProxySite {
  /** The folder of the cluster, which may be another stack's. */
  cluster: string;
  port: number;
}

/** The proxy of the cluster with this API server. A process's own folder is often that cluster's. */
export async function findProxy(server: string, folder: string): Promise<ProxySite | undefined> {
  const { hostname, port } = new URL(server);
  const holder = hostname === "127.0.0.1" ? await holderOfPort(Number(port)) : undefined;
  for (const cluster of [
    folder,
    holder ?? [],
    path.join(path.dirname(folder), MAIN_CLUSTER),
  ].flat()) {
    const { proxy } = await savedPorts(proxyFolder(cluster));
    const kubeconfig = await readIfPresent(path.join(cluster, ADMIN_KUBECONFIG));
    if (proxy !== undefined && kubeconfig?.includes(server)) return { cluster, port: proxy };
  }
  return undefined;
}

export const NO_PROXY =
  "Processes need a cluster of platform local on this machine. If it is one, run up on the stack that created it, which starts its Service proxy.";

export function addRoute(
  { cluster }: ProxySite,
  home: string,
  route: Route & ProcessIdentity,
): Promise<void> {
  return writeRecord(routeFile(cluster, home), route);
}

export function removeRoute({ cluster }: ProxySite, home: string): Promise<void> {
  return rm(routeFile(cluster, home), { force: true });
}

/** A dead process has no route, because its port may be another program's by now. */
export async function liveRoutes(cluster: string): Promise<Route[]> {
  const files = (await listIfPresent(routesFolder(cluster))).filter((file) =>
    file.endsWith(".json"),
  );
  const routes = await Promise.all(
    files.map((file) =>
      readRecord<Route & ProcessIdentity>(path.join(routesFolder(cluster), file)),
    ),
  );
  return routes.flatMap((route) => (route && isAlive(route) ? route : []));
}
