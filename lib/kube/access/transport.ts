import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import tls from "node:tls";
import { messageOf } from "../../model/errors";
import { proxyFor } from "./proxy";
import { isSocks, openTunnel, requestToProxy } from "./tunnel";

export interface Route {
  /** PEM. Default: the authorities that this system trusts. */
  authority?: Buffer;
  insecure?: boolean | null;
  /** The name to expect on the certificate, when it is not the host's. */
  serverName?: string | null;
  /** Default: the proxy that the environment names. */
  proxy?: string | null;
}

export interface Request {
  method: string;
  headers: http.OutgoingHttpHeaders;
  body?: string;
  /** A client certificate and its key, in PEM. */
  identity?: { cert: string | Buffer; key: string | Buffer };
  /** How long the server may stay silent. Default 30 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

function trustOf({ authority, insecure }: Route): tls.ConnectionOptions {
  if (insecure) return { rejectUnauthorized: false };
  return {
    // Go reads the system's store, with SSL_CERT_FILE and SSL_CERT_DIR. Node has only its own by default.
    ca: authority ?? [...tls.getCACertificates("default"), ...tls.getCACertificates("system")],
    // Go takes any certificate that it is given for a root, an intermediate one too.
    allowPartialTrustChain: true,
  };
}

function namingOf({ serverName }: Route): tls.ConnectionOptions {
  if (!serverName) return {};
  return {
    servername: isIP(serverName) ? "" : serverName,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(serverName, certificate),
  };
}

/** Carries requests to one server, directly or through a proxy, over connections that it keeps. */
export class Transport {
  private readonly proxy?: URL;
  private readonly trust: tls.ConnectionOptions;
  private readonly agent: http.Agent;
  private secured?: Pick<Request, "identity"> & { context: tls.SecureContext };

  constructor(
    private readonly server: URL,
    route: Route,
  ) {
    const proxy = (this.proxy = proxyFor(server, route.proxy));
    this.trust = trustOf(route);
    this.agent = this.isSecure
      ? new https.Agent({ keepAlive: true, ...this.trust, ...namingOf(route) })
      : new http.Agent({ keepAlive: true });
    if (!proxy) return;
    this.agent.createConnection = (options, done) => {
      openTunnel(proxy, server, this.trust)
        .then((socket) =>
          this.isSecure ? tls.connect({ ...(options as tls.ConnectionOptions), socket }) : socket,
        )
        .then(
          (socket) => done?.(null, socket),
          (error: unknown) => done?.(error as Error, undefined as never),
        );
      return undefined;
    };
  }

  get isSecure(): boolean {
    return this.server.protocol === "https:";
  }

  /** The response, whatever its status. */
  send(url: URL, request: Request): Promise<IncomingMessage> {
    const { body, timeoutMs = 30_000 } = request;
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const sent = this.open(url, request, timeoutMs).on("response", (response) => {
        answer = response;
        resolve(response);
      });
      // Through the request, whoever reads the answer would be told of a reset connection.
      sent.on("timeout", () =>
        (answer ?? sent).destroy(new Error(`no answer in ${timeoutMs / 1000} s`)),
      );
      sent.on("error", (error: NodeJS.ErrnoException) => {
        // The server, or a balancer before it, may close a kept connection just as we use it.
        const isStale = sent.reusedSocket && ["ECONNRESET", "EPIPE"].includes(error.code ?? "");
        if (isStale && request.method === "GET" && !answer) resolve(this.send(url, request));
        else reject(this.proxy ? viaProxy(this.proxy, error) : error);
      });
      sent.end(body);
    });
  }

  /** Node would read the authorities and the key anew for each connection. */
  private contextFor(identity: Request["identity"]): tls.SecureContext {
    if (!this.secured || this.secured.identity !== identity)
      this.secured = { identity, context: tls.createSecureContext({ ...this.trust, ...identity }) };
    return this.secured.context;
  }

  private open(url: URL, request: Request, timeout: number): http.ClientRequest {
    const { method, signal, body, identity } = request;
    const headers = {
      "user-agent": "scalebed",
      ...(body !== undefined && { "content-length": Buffer.byteLength(body) }),
      ...request.headers,
    };
    const options = { method, signal, timeout, headers };
    if (this.isSecure) {
      const secured = { ...identity, secureContext: this.contextFor(identity) };
      return https.request(url, { ...options, ...secured, agent: this.agent });
    }
    if (!this.proxy || isSocks(this.proxy)) {
      return http.request(url, { ...options, agent: this.agent });
    }
    // Proxies tunnel only to ports for TLS. A plain request is theirs to forward.
    return requestToProxy(this.proxy, {
      ...options,
      ...this.trust,
      path: url.href,
      headers: { ...headers, host: url.host },
    });
  }
}

/** It has no `code`: that a proxy refuses a connection says nothing about the server. */
function viaProxy(proxy: URL, error: Error): Error {
  return new Error(`${failureOf(error)} (through the proxy ${proxy.host})`);
}

/** When each address of a name refuses, Node's error has a code and no message. */
export function failureOf(error: unknown): string {
  return messageOf(error) || String((error as NodeJS.ErrnoException).code);
}
