import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { messageOf, ScalebedError } from "../model/errors";
import { KubeError } from "./errors";

export interface RequestOptions {
  query?: Record<string, string | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
  /** How long the server may stay silent. Default 30 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/**
 * Requests to one API server, as plain JSON. The Kubernetes library supplies TLS, proxies and every
 * kind of credential; its generated models are avoided because they drop and rename fields.
 */
export class Connection {
  /** @internal The library is bundled, so installs have no types for it. */
  readonly config = new KubeConfig();
  readonly server: string;
  private agent: https.RequestOptions["agent"];

  /** Takes the text of a kubeconfig. It never falls back to the user's own. */
  constructor(kubeconfig: string) {
    try {
      this.config.loadFromString(kubeconfig);
    } catch {
      // The parser's message quotes the text, which holds credentials.
      throw new ScalebedError("The kubeconfig is not valid YAML, or lacks a required field.");
    }
    const cluster = this.config.getCurrentCluster();
    if (!cluster) throw new ScalebedError("The kubeconfig has no current context with a cluster.");
    this.server = cluster.server.replace(/\/$/, "");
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
    const reason = reasonIn(await text(response).catch(() => ""));
    throw new KubeError(status, `${method} ${path} failed with ${status}: ${reason}`);
  }

  private async send(
    method: string,
    path: string,
    options: RequestOptions,
  ): Promise<IncomingMessage> {
    const url = new URL(this.server + path);
    for (const [key, value] of Object.entries(options.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, value);
    }
    const body = options.body === undefined ? undefined : JSON.stringify(options.body);
    const settings: https.RequestOptions = {
      method,
      signal: options.signal,
      headers: {
        ...(body !== undefined && {
          "content-type": "application/json",
          "content-length": Buffer.byteLength(body),
        }),
        ...options.headers,
      },
    };
    await this.config.applyToHTTPSOptions(settings);
    // The library makes an agent for each request; one that is kept saves a TLS handshake each time.
    settings.agent = this.agent ??= Object.assign(settings.agent as http.Agent, {
      keepAlive: true,
    });
    const timeoutMs = options.timeoutMs ?? 30_000;
    return new Promise((resolve, reject) => {
      const transport = url.protocol === "http:" ? http : https;
      const request = transport.request(url, { ...settings, timeout: timeoutMs }, resolve);
      request.on("timeout", () => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)));
      request.on("error", reject).end(body);
    });
  }

  private unreachable(error: unknown): KubeError {
    return new KubeError(0, `Cannot reach the cluster at ${this.server}: ${messageOf(error)}`);
  }
}

function reasonIn(body: string): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body;
  } catch {
    return body.trim().slice(0, 500);
  }
}
