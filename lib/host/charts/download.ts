import pRetry from "p-retry";
import { Agent, EnvHttpProxyAgent, request } from "undici";
import { printable } from "../../model/charts/source";
import { messageOf, ScalebedError } from "../../model/errors";
import { MANIFEST_LIMITS, MEBIBYTE } from "../../model/input-limits";

const MAX_REDIRECTS = 10;
const SILENCE_MS = 30_000;

export interface DownloadOptions {
  /** Sent to the URL's own origin only, never to one that it redirects to. */
  authorization?: string;
  accept?: string;
  /** Default: 64 MiB. */
  maxBytes?: number;
}

/** `status` is the HTTP status, or 0 when there was no complete answer. */
export class DownloadError extends ScalebedError {
  constructor(
    url: URL,
    reason: string,
    readonly status: number,
    /** The `WWW-Authenticate` header. */
    readonly challenge?: string,
  ) {
    super(`Cannot download ${printable(url)}: ${reason}.`);
  }

  get transient(): boolean {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The header for the user name and password in a URL, if it has any. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const bytes = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return `Basic ${Buffer.from(bytes, "latin1").toString("base64")}`;
}

/** The body, or where to look instead. */
async function get(url: URL, options: DownloadOptions): Promise<Buffer | URL> {
  const { authorization, accept, maxBytes = MANIFEST_LIMITS.bytes } = options;
  const dispatcher = isLoopback(url) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const { statusCode, headers, body } = await request(url.origin + url.pathname + url.search, {
      dispatcher,
      headers: { authorization, accept, "user-agent": "scalebed" },
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    });
    if (statusCode !== 200) {
      await body.dump();
      const next = typeof headers.location === "string" && URL.parse(headers.location, url.href);
      if (next && statusCode >= 300 && statusCode < 400) return next;
      const challenge = headers["www-authenticate"]?.toString();
      throw new DownloadError(url, `the server answered ${statusCode}`, statusCode, challenge);
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) {
        throw new DownloadError(url, `it is larger than ${maxBytes / MEBIBYTE} MiB`, statusCode);
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof DownloadError) throw error;
    throw new DownloadError(url, messageOf(error) || "the connection failed", 0);
  } finally {
    await dispatcher.destroy();
  }
}

async function follow(start: URL, options: DownloadOptions): Promise<Buffer> {
  const own = options.authorization ?? basicAuthorization(start);
  let url = start;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const authorization = url.origin === start.origin ? own : basicAuthorization(url);
    const answer = await get(url, { ...options, authorization });
    if (!(answer instanceof URL)) return answer;
    url = answer;
  }
  throw new DownloadError(start, `it redirects more than ${MAX_REDIRECTS} times`, 302);
}

/** The bytes at a URL, through the proxy that the usual variables name. Passing faults are retried. */
export async function download(url: URL, options: DownloadOptions = {}): Promise<Buffer> {
  return pRetry(() => follow(url, options), {
    retries: 3,
    minTimeout: 200,
    factor: 3,
    shouldRetry: ({ error }) => error instanceof DownloadError && error.transient,
  });
}

/** The result for the first candidate that the server has. */
export async function firstFound<T>(
  candidates: readonly string[],
  fetch: (candidate: string) => Promise<T>,
): Promise<T> {
  let firstError: unknown;
  for (const candidate of candidates) {
    try {
      return await fetch(candidate);
    } catch (error) {
      if (!(error instanceof DownloadError && error.status === 404)) throw error;
      firstError ??= error;
    }
  }
  throw firstError;
}
