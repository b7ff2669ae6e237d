// Serves a Site on loopback, by the real services' rules: GitHub and the registries redirect to a store
// that refuses credentials, and a registry wants a token for the repository and the right `Accept`.
import { once } from "node:events";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import path from "node:path";
import { createAuthority } from "../../../lib/host/pki";
import type { Site } from "./site";

const STORE = "store.example";
const REGISTRIES = ["ghcr.io", "registry.k8s.io"];
const FILE_HOSTS = ["github.com", "api.github.com", "dl.k8s.io", "get.helm.sh", "nodejs.org"];

/** Sends a file's body in some other way, and says whether it did. */
export type Fault = (file: string, response: http.ServerResponse) => boolean;

export interface Makers {
  /** For `SCALEBED_TOOL_MIRROR`. */
  mirror: string;
  /** A proxy that answers for the makers' own host names itself, and connects to nothing. */
  proxy: string;
  /** The file with the authority of that proxy's certificates. */
  authority: string;
  /** The files whose bodies were asked for, from the site's folder. */
  sent: string[];
  /** What the proxy was asked to connect to. */
  tunnels: Set<string>;
  fault?: Fault;
  close(): void;
}

async function listen(server: http.Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function serveMakers(site: Site): Promise<Makers> {
  function send(file: string, response: http.ServerResponse): void {
    const full = path.join(site.folder, file);
    if (!existsSync(full) || !statSync(full).isFile()) return void response.writeHead(404).end();
    makers.sent.push(file);
    response.writeHead(200, { "content-length": statSync(full).size });
    if (!makers.fault?.(full, response)) createReadStream(full).pipe(response);
  }

  const fromStore: http.RequestListener = ({ url, headers }, response) =>
    headers.authorization ? response.writeHead(400).end() : send(url!.slice(1), response);

  function answer(url: URL, { headers }: http.IncomingMessage, response: http.ServerResponse) {
    const isMirror = url.protocol === "http:";
    const isRegistry = isMirror || REGISTRIES.includes(url.host);
    const toStore = (file: string) => {
      const location = `${isMirror ? store : `https://${STORE}`}/${file}`;
      response.writeHead(302, { location }).end();
    };
    if (isRegistry && url.pathname === "/token") {
      return response.end(JSON.stringify({ token: url.searchParams.get("scope") }));
    }
    const [, name, kind] = /^\/v2\/(.+)\/(manifests|blobs)\/[^/]+$/.exec(url.pathname) ?? [];
    const file = (isRegistry ? "" : `${url.host}/`) + url.pathname.slice(1);
    if (!isRegistry || !name)
      return file.startsWith("github.com") ? toStore(file) : send(file, response);
    const scope = `repository:${name}:pull`;
    if (headers.authorization !== `Bearer ${scope}`) {
      const challenge = `Bearer realm="${url.origin}/token",service="${url.host}",scope="${scope}"`;
      return response.writeHead(401, { "www-authenticate": challenge }).end();
    }
    if (kind === "blobs") return toStore(file);
    const full = path.join(site.folder, file);
    const type = existsSync(full) && /"mediaType":"(.*?)"/.exec(readFileSync(full, "utf8"))?.[1];
    return type && headers.accept?.includes(type)
      ? send(file, response)
      : response.writeHead(404).end();
  }

  const authority = await createAuthority({ commonName: "makers" });
  const hosts = [STORE, ...REGISTRIES, ...FILE_HOSTS];
  const { certificate: cert, key } = await authority.issue({ commonName: STORE, hosts });
  const secure = https.createServer({ cert, key }, (request, response) =>
    request.headers.host === STORE
      ? fromStore(request, response)
      : answer(new URL(`https://${request.headers.host}${request.url}`), request, response),
  );
  const proxy = http.createServer().on("connect", ({ url }, socket: Socket) => {
    makers.tunnels.add(url!);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    secure.emit("connection", socket);
  });
  const mirror = http.createServer((request, response) =>
    answer(new URL(`http://${request.headers.host}${request.url}`), request, response),
  );
  const storeServer = http.createServer(fromStore);
  const store = await listen(storeServer);
  const makers: Makers = {
    mirror: await listen(mirror),
    proxy: await listen(proxy),
    authority: path.join(site.folder, "authority.pem"),
    sent: [],
    tunnels: new Set(),
    close() {
      for (const server of [mirror, storeServer, proxy, secure])
        server.close().closeAllConnections();
    },
  };
  await writeFile(makers.authority, authority.certificate);
  return makers;
}
