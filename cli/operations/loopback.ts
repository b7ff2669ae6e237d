import type { Variables } from "./exports";

/**
 * Node's gRPC would send a program's calls to Pulumi's engine through a proxy, although the engine
 * is on loopback. Its own list of exceptions replaces `no_proxy`, so ours starts with the user's.
 */
export function loopbackExemption(env: Variables): Record<string, string> {
  if (![env.grpc_proxy, env.https_proxy, env.http_proxy].some(Boolean)) return {};
  const own = [env.no_grpc_proxy, env.no_proxy].find(Boolean)?.split(",") ?? [];
  return { no_grpc_proxy: [...new Set([...own, "127.0.0.1", "localhost"])].join(",") };
}
