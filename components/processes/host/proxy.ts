// An HTTP proxy that leads from a cluster's Services and pods to the processes behind them.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { pipeline, type Duplex } from "node:stream";
import type { KubeClient } from "../../../lib/kube/client";
import { messageOf } from "../../../lib/model/errors";
import { SERVICE } from "../../../lib/model/kinds";
import { POD } from "../../../lib/model/pod";
import { behindPod, behindService, type Route } from "../model/routes";
import type { Service } from "../model/services";

const SERVICE_HOST = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(\.cluster\.local)?\.?$/;

/** The loopback port that a host and port of the cluster lead to, if they lead anywhere. */
export type Resolver = (host: string, port: number) => Promise<number | undefined>;

export function clusterResolver(client: KubeClient, readRoutes: () => Promise<Route[]>): Resolver {
  const findService = async (host: string): Promise<Service | undefined> => {
    const [, name, namespace] = SERVICE_HOST.exec(host) ?? [];
    if (name !== undefined) return client.get<Service>({ ...SERVICE, name, namespace });
    if (!net.isIPv4(host)) return undefined;
    return (await client.list<Service>({ ...SERVICE, fieldSelector: `spec.clusterIP=${host}` }))[0];
  };
  return async (host, port) => {
    const [routes, service] = await Promise.all([readRoutes(), findService(host)]);
    if (service) return behindService(routes, service, port);
    const [pod] = net.isIPv4(host)
      ? await client.list({ ...POD, fieldSelector: `status.podIP=${host}` })
      : [];
    return pod && behindPod(routes, pod, port);
  };
}

async function portFor(url: URL | null, resolve: Resolver): Promise<number> {
  const port = url && (await resolve(url.hostname, Number(url.port || 80)));
  if (port) return port;
  throw new Error(`No process of this cluster is behind ${url?.host ?? "that address"}`);
}

const ignore = (): undefined => undefined;

/** Clients show the status line of a refusal, and seldom its body. */
const reasonOf = (error: unknown): string => messageOf(error).replace(/[^ -~]+/g, " ");

async function tunnel(
  target: string,
  client: Duplex,
  head: Buffer,
  resolve: Resolver,
): Promise<void> {
  client.on("error", ignore);
  try {
    const server = net.connect(await portFor(URL.parse(`http://${target}`), resolve), "127.0.0.1");
    await once(server, "connect");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    server.setNoDelay().write(head);
    pipeline(client, server, client, ignore);
  } catch (error) {
    client.end(`HTTP/1.1 502 ${reasonOf(error)}\r\n\r\n`);
  }
}

async function forward(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  resolve: Resolver,
): Promise<void> {
  try {
    const url = URL.parse(request.url ?? "");
    const port = await portFor(url, resolve);
    const { method, headers } = request;
    const path = `${url?.pathname ?? ""}${url?.search ?? ""}`;
    const onward = http.request({ host: "127.0.0.1", port, method, path, headers });
    response.on("close", () => onward.destroy());
    pipeline(request, onward, ignore);
    const [answer] = (await once(onward, "response")) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    pipeline(answer, response, ignore);
  } catch (error) {
    response.writeHead(502, reasonOf(error)).end(`${reasonOf(error)}\n`);
  }
}

export function createProxy(resolve: Resolver): http.Server {
  return http
    .createServer((request, response) => void forward(request, response, resolve))
    .on(
      "connect",
      (request, client, head) => void tunnel(request.url ?? "", client, head, resolve),
    );
}
