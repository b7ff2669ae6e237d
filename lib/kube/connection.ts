import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { currentContext, serverOf } from "../model/kubeconfig/current";
import { credentialsOf, dataOf, impersonationHeaders } from "./access/credentials";
import type { Credentials } from "./access/renewal";
import { failureOf, Transport, type Request } from "./access/transport";
import { KubeError } from "./errors";

const MAX_RETRIES = 10;

export interface RequestOptions extends Pick<Request, "timeoutMs" | "signal"> {
  query?: Record<string, string | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Requests to one API server, as plain JSON. It reads a kubeconfig and the environment as kubectl does. */
export class Connection {
  readonly context: string;
  /** The context's namespace. */
  readonly namespace: string;
  readonly server: string;
  /** PEM. Undefined when the kubeconfig names none. */
  readonly authority?: Buffer;
  private readonly transport: Transport;
  private readonly credentials: Credentials;
  private readonly impersonation: Request["headers"];

  /** Takes the text of a kubeconfig. It never falls back to the user's own. */
  constructor(kubeconfig: string) {
    const { name, namespace, cluster, user } = currentContext(kubeconfig);
    this.context = name;
    this.namespace = namespace;
    this.server = serverOf(cluster).replace(/\/?([?#].*)?$/, "");
    this.authority = dataOf(cluster, "certificate-authority");
    this.transport = new Transport(new URL(this.server), {
      authority: this.authority,
      insecure: cluster["insecure-skip-tls-verify"],
      serverName: cluster["tls-server-name"],
      proxy: cluster["proxy-url"],
    });
    this.impersonation = impersonationHeaders(user);
    // Credentials never travel in the clear. Such a server, like `kubectl proxy`, adds its own.
    this.credentials = credentialsOf(this.transport.isSecure ? user : {}, {
      ...cluster,
      "certificate-authority-data": this.authority?.toString("base64"),
    });
  }

  async json<T>(method: string, path: string, options?: RequestOptions): Promise<T> {
    return JSON.parse(await this.text(method, path, options)) as T;
  }

  async text(method: string, path: string, options?: RequestOptions): Promise<string> {
    const response = await this.stream(method, path, options);
    return text(response).catch((error: unknown) => {
      throw this.unreachable(error);
    });
  }

  /** The body of a successful response, unread: for watches and logs. */
  async stream(
    method: string,
    path: string,
    options: RequestOptions = {},
  ): Promise<IncomingMessage> {
    const response = await this.send(method, path, options).catch((error: unknown) => {
      throw this.unreachable(error);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    const said = reasonIn(await text(response).catch(() => ""));
    const target = URL.parse(response.headers.location ?? "")?.origin;
    const reason = target ? `it redirects to ${target}, where no credentials are sent` : said;
    throw new KubeError(status, `${method} ${path} failed with ${status}: ${reason}`);
  }

  private async send(
    method: string,
    path: string,
    { query = {}, body, headers, timeoutMs = 30_000, signal }: RequestOptions,
  ): Promise<IncomingMessage> {
    let url = new URL(this.server + path);
    for (const [key, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(key, value);
    }
    const deadline = Date.now() + timeoutMs;
    for (let retries = 0, isRenewed = false; ; retries++) {
      const credential = await this.credentials.current();
      const { authorization, identity } = credential;
      const response = await this.transport.send(url, {
        method,
        body: body === undefined ? undefined : JSON.stringify(body),
        headers: {
          ...(body !== undefined && { "content-type": "application/json" }),
          ...(authorization && { authorization }),
          ...this.impersonation,
          ...headers,
        },
        identity,
        timeoutMs,
        signal,
      });
      if (retries === MAX_RETRIES) return response;
      const [pauseMs, next] = [pauseAskedBy(response), redirectOf(response, method, url)];
      if (next) url = next;
      else if (Date.now() + pauseMs < deadline) await sleep(pauseMs, undefined, { signal });
      else if (response.statusCode === 401 && !isRenewed && this.credentials.discard(credential))
        isRenewed = true;
      else return response;
      response.resume();
    }
  }

  private unreachable(cause: unknown): KubeError {
    const message = `Cannot reach the cluster at ${this.server}: ${failureOf(cause)}`;
    return new KubeError(0, message, { cause });
  }
}

/** A busy server says when to come back. Infinite when it does not. */
function pauseAskedBy({ statusCode = 0, headers }: IncomingMessage): number {
  const seconds = headers["retry-after"] ?? "";
  const isBusy = statusCode === 429 || statusCode >= 500;
  return isBusy && /^\d+$/.test(seconds) ? Number(seconds) * 1000 : Infinity;
}

/** Only within the server, since the credentials go along. */
function redirectOf(response: IncomingMessage, method: string, from: URL): URL | undefined {
  const { statusCode = 0, headers } = response;
  const statuses = method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
  if (!statuses.includes(statusCode) || !headers.location) return undefined;
  const next = URL.parse(headers.location, from.href);
  return next?.origin === from.origin ? next : undefined;
}

function reasonIn(body: string): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body;
  } catch {
    return body.trim().slice(0, 500);
  }
}
