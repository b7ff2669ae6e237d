import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import pRetry from "p-retry";
import { Agent, EnvHttpProxyAgent, request } from "undici";
import { hasCode, messageOf, ScalebedError } from "../model/errors";
import { MANIFEST_LIMITS, MEBIBYTE } from "../model/input-limits";
import { printable } from "../model/urls";

const MAX_REDIRECTS = 10;
const SILENCE_MS = 30_000;

const UNKNOWN_AUTHORITY = [
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "SELF_SIGNED_CERT_IN_CHAIN",
  "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
];

export interface DownloadOptions {
  /** Sent to the URL's own origin only, never to one that it redirects to. */
  authorization?: string;
  accept?: string;
  /** Default: 64 MiB. */
  maxBytes?: number;
  /** After this long, a server that sends no body is not asked again. */
  patienceMs?: number;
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

/** The server began to send the body, and did not finish. */
export class BrokenOffError extends DownloadError {}

class UntrustedError extends DownloadError {
  override get transient(): boolean {
    return false;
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

/** Takes in a body. After a fault that may pass it is called again, with the body from its start. */
export type Receiver<T> = (chunks: AsyncIterable<Buffer>, size: number | undefined) => Promise<T>;

function connectionError(url: URL, error: unknown): DownloadError {
  const reason = messageOf(error) || "the connection failed";
  if (!hasCode(error, ...UNKNOWN_AUTHORITY)) return new DownloadError(url, reason, 0);
  return new UntrustedError(
    url,
    `${reason}. If a proxy signs its own certificates, set NODE_EXTRA_CA_CERTS to a PEM file with its authority`,
    0,
  );
}

async function* chunksOf(url: URL, body: Readable, maxBytes: number): AsyncIterable<Buffer> {
  let size = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) break;
      yield chunk;
    }
  } catch (error) {
    throw new BrokenOffError(url, `it broke off after ${size} bytes (${messageOf(error)})`, 0);
  }
  if (size > maxBytes) {
    throw new DownloadError(url, `it is larger than ${maxBytes / MEBIBYTE} MiB`, 200);
  }
}

/** What the receiver made of the body, or where to look instead. */
async function get<T>(
  url: URL,
  options: DownloadOptions,
  receive: Receiver<T>,
): Promise<{ received: T } | URL> {
  const { authorization, accept, maxBytes = MANIFEST_LIMITS.bytes } = options;
  const dispatcher = isLoopback(url) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const { statusCode, headers, body } = await request(url.origin + url.pathname + url.search, {
      dispatcher,
      headers: { authorization, accept, "user-agent": "scalebed" },
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    }).catch((error: unknown) => {
      throw connectionError(url, error);
    });
    if (statusCode !== 200) {
      await body.dump();
      const next = typeof headers.location === "string" && URL.parse(headers.location, url.href);
      if (next && statusCode >= 300 && statusCode < 400) return next;
      const challenge = headers["www-authenticate"]?.toString();
      throw new DownloadError(url, `the server answered ${statusCode}`, statusCode, challenge);
    }
    const size = Number(headers["content-length"]) || undefined;
    // The receiver may open a file first. A fault meanwhile reaches it when it starts to read.
    body.on("error", () => undefined);
    return { received: await receive(chunksOf(url, body, maxBytes), size) };
  } finally {
    await dispatcher.destroy();
  }
}

async function follow<T>(start: URL, options: DownloadOptions, receive: Receiver<T>): Promise<T> {
  const own = options.authorization ?? basicAuthorization(start);
  let url = start;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const authorization = url.origin === start.origin ? own : basicAuthorization(url);
    const answer = await get(url, { ...options, authorization }, receive);
    if (!(answer instanceof URL)) return answer.received;
    url = answer;
  }
  throw new DownloadError(start, `it redirects more than ${MAX_REDIRECTS} times`, 302);
}

/** Streams a URL, through the proxy that the usual variables name. Passing faults are retried. */
export async function stream<T>(
  url: URL,
  options: DownloadOptions,
  receive: Receiver<T>,
): Promise<T> {
  const giveUpAt = Date.now() + (options.patienceMs ?? Infinity);
  return pRetry(() => follow(url, options, receive), {
    retries: 3,
    minTimeout: 200,
    factor: 3,
    shouldRetry: ({ error }) =>
      error instanceof BrokenOffError ||
      (error instanceof DownloadError && error.transient && Date.now() < giveUpAt),
  });
}

/** The bytes at a URL. */
export async function download(url: URL, options: DownloadOptions = {}): Promise<Buffer> {
  return stream(url, options, (chunks) => buffer(chunks));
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
