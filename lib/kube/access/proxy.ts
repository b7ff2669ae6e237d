// Which proxy a request takes, by the rules of Go's HTTP client, so that we take the same way as kubectl.
import { BlockList, isIP } from "node:net";
import { InputError } from "../../model/errors";

type Environment = Readonly<Record<string, string | undefined>>;

const SCHEMES = ["http:", "https:", "socks5:", "socks5h:"];
const LOOPBACK = ["127.0.0.0/8", "::1"];

/** The host, without the brackets of an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

export function portOf({ port, protocol }: URL): number {
  if (port) return Number(port);
  return { "http:": 80, "https:": 443 }[protocol] ?? 1080;
}

/** The upper-case variable wins, unless it is empty. */
function variable(env: Environment, name: string): { name: string; value: string } {
  const found = env[name] ? name : name.toLowerCase();
  return { name: found, value: env[found] ?? "" };
}

function isInRange(host: string, range: string): boolean {
  const [address = "", bits] = range.split("/");
  const familyOf = (ip: string): "ipv4" | "ipv6" => (isIP(ip) === 4 ? "ipv4" : "ipv6");
  const width = isIP(address) === 4 ? 32 : 128;
  const prefix = bits === undefined ? width : Number(/^\d+$/.exec(bits)?.[0]);
  if (!isIP(address) || !(prefix <= width)) return false;
  const list = new BlockList();
  list.addSubnet(address, prefix, familyOf(address));
  return list.check(host, familyOf(host));
}

/** Whether one entry of NO_PROXY covers the target. */
function covers(entry: string, target: URL): boolean {
  if (entry === "*") return true;
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && Number(port) !== portOf(target)) return false;
  const pattern = (bracketed ?? plain ?? entry).replace(/^\*\./, ".");
  const host = hostOf(target);
  if (isIP(host)) return isInRange(host, pattern);
  return pattern.startsWith(".") ? host.endsWith(pattern) : `.${host}`.endsWith(`.${pattern}`);
}

/** No message quotes the address, which may hold a password. */
function parseProxy(address: string, source: string): URL {
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url && SCHEMES.includes(url.protocol)) return url;
  throw new InputError(
    `${source} is not the URL of an http, https or socks5 proxy, such as http://proxy.example.com:3128.`,
  );
}

/** @param configured The kubeconfig's `proxy-url`, which applies whatever the variables say. */
export function proxyFor(
  target: URL,
  configured?: string | null,
  env: Environment = process.env,
): URL | undefined {
  if (configured) return parseProxy(configured, "The kubeconfig's proxy-url");
  const { name, value } = variable(env, target.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY");
  if (!value || target.hostname === "localhost") return undefined;
  const exempt = variable(env, "NO_PROXY").value.toLowerCase().split(",");
  const entries = [...LOOPBACK, ...exempt.map((entry) => entry.trim()).filter(Boolean)];
  return entries.some((entry) => covers(entry, target)) ? undefined : parseProxy(value, name);
}
