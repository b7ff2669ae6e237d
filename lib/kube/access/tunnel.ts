import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import type { ConnectionOptions } from "node:tls";
import { hostOf, portOf } from "./proxy";

const TIMEOUT_MS = 30_000;

export const isSocks = (proxy: URL): boolean => proxy.protocol.startsWith("socks");

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** A request to an HTTP proxy itself. As in Go, its certificate is checked like the server's. */
export function requestToProxy(
  proxy: URL,
  {
    headers,
    ...options
  }: Omit<https.RequestOptions, "headers"> & { headers: http.OutgoingHttpHeaders },
): http.ClientRequest {
  const host = hostOf(proxy);
  const login = basicAuthorization(unescape(proxy.username), unescape(proxy.password));
  return (proxy.protocol === "https:" ? https : http).request({
    ...options,
    host,
    port: portOf(proxy),
    servername: isIP(host) ? "" : host,
    agent: false,
    headers: { ...headers, ...(proxy.username && { "proxy-authorization": login }) },
  });
}

async function throughSocks(proxy: URL, target: URL): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const [userId, password] = [proxy.username, proxy.password].map((each) => unescape(each));
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
    // The proxy resolves the name: often it alone can.
    destination: { host: hostOf(target), port: portOf(target) },
    timeout: TIMEOUT_MS,
  });
  return socket;
}

async function throughHttp(proxy: URL, target: URL, trust: ConnectionOptions): Promise<Socket> {
  const path = `${target.hostname}:${portOf(target)}`;
  const request = requestToProxy(proxy, {
    ...trust,
    method: "CONNECT",
    path,
    headers: { host: path },
    timeout: TIMEOUT_MS,
  });
  request.on("timeout", () => request.destroy(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)));
  const [answer, socket] = (await once(request.end(), "connect")) as [IncomingMessage, Socket];
  if (answer.statusCode === 200) return socket.setTimeout(0);
  socket.destroy();
  throw new Error(`it answered ${answer.statusCode ?? ""} ${answer.statusMessage ?? ""}`);
}

/** A connection to the target that the proxy carries. */
export function openTunnel(proxy: URL, target: URL, trust: ConnectionOptions): Promise<Socket> {
  return isSocks(proxy) ? throughSocks(proxy, target) : throughHttp(proxy, target, trust);
}
