// Downloads the pinned Node (install-node.mjs FOLDER OS-ARCH). `bin/with-node` runs it with an older
// Node, before any package is installed, so it uses only Node 20's own modules and the system's tar.
// It ends with the status 75 when the download is not to be had, and a fallback may be tried.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import tls from "node:tls";
import { fileURLToPath, URL } from "node:url";

const UNAVAILABLE = 75;
const SILENCE_MS = 10_000;

const variable = (name) => process.env[name] || process.env[name.toUpperCase()];
const transportOf = (url) => (url.protocol === "https:" ? https : http);

function proxyFor({ protocol, hostname }) {
  const direct = `localhost,127.0.0.1,${variable("no_proxy") ?? ""}`
    .split(/[\s,]+/)
    .filter(Boolean);
  const isDirect = (entry) =>
    entry === "*" || `.${hostname}`.endsWith(entry.replace(/^\*?\.?/, ".").replace(/:\d+$/, ""));
  const proxy = (protocol === "https:" && variable("https_proxy")) || variable("http_proxy");
  return proxy && !direct.some(isDirect) ? new URL(proxy) : undefined;
}

async function answerTo(request, event) {
  request.setTimeout(SILENCE_MS, () => request.destroy(new Error("the server does not answer")));
  // A fault after the answer has begun shows in its body.
  return once(request.on("error", () => {}).end(), event);
}

async function tunnel(proxy, url) {
  const target = `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
  const login = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  const headers = { host: target };
  if (proxy.username) headers["proxy-authorization"] = `Basic ${globalThis.btoa(login)}`;
  const options = { method: "CONNECT", path: target, headers, timeout: SILENCE_MS };
  const request = transportOf(proxy).request(proxy.origin, options);
  const [{ statusCode }, socket] = await answerTo(request, "connect");
  if (statusCode !== 200) throw new Error(`the proxy answered ${statusCode}`);
  return url.protocol === "https:" ? tls.connect({ socket, servername: url.hostname }) : socket;
}

async function open(url, redirects = 10) {
  const proxy = proxyFor(url);
  const socket = proxy && (await tunnel(proxy, url));
  const options = { timeout: SILENCE_MS, ...(socket && { createConnection: () => socket }) };
  options.headers = { host: url.host };
  const [response] = await answerTo(transportOf(url).request(url, options), "response");
  if (response.statusCode === 200) return response;
  response.destroy();
  const { location } = response.headers;
  if (location && redirects > 0) return open(new URL(location, url), redirects - 1);
  throw new Error(`the server answered ${response.statusCode}`);
}

/** The same places as in lib/host/tools/transfer.ts. */
async function openAnywhere(home) {
  const mirror = process.env.SCALEBED_TOOL_MIRROR;
  if (!mirror) return open(home);
  const inMirror = async (file) => {
    if (/^https?:/.test(mirror)) return open(new URL(file, mirror.replace(/\/?$/, "/")));
    const folder = mirror.startsWith("file:") ? fileURLToPath(mirror) : mirror;
    return (await fs.promises.open(path.join(folder, file))).createReadStream();
  };
  return inMirror(home.host + home.pathname).catch(() => inMirror(path.basename(home.pathname)));
}

function fail(status, message) {
  console.error(message);
  process.exit(status);
}

const [folder, platform] = process.argv.slice(2);
const pins = JSON.parse(fs.readFileSync(new URL("pins.json", import.meta.url), "utf8"));
const name = `node-v${pins.node}-${platform.replace("amd64", "x64")}`;
const home = new URL(`https://nodejs.org/dist/v${pins.node}/${name}.tar.gz`);
const archive = path.join(folder, "download");
const from = process.env.SCALEBED_TOOL_MIRROR ? `${name}.tar.gz from SCALEBED_TOOL_MIRROR` : home;

console.error(`Downloading Node ${pins.node} (once)`);
const body = await openAnywhere(home).catch((error) => {
  const hint = /CERT|SIGNATURE/.test(error.code)
    ? " If a proxy signs its own certificates, set NODE_EXTRA_CA_CERTS to a PEM file with its authority."
    : "";
  fail(UNAVAILABLE, `Cannot download ${from}: ${error.message || error.code}.${hint}`);
});
fs.mkdirSync(folder, { recursive: true });
const hash = createHash("sha256");
await pipeline(
  body.on("data", (chunk) => hash.update(chunk)),
  fs.createWriteStream(archive),
).catch((error) => fail(1, `error: Cannot download ${from}: ${error.message}. Try again.`));

const [expected, received] = [pins.digests[home.href], `sha256:${hash.digest("hex")}`];
if (received !== expected) {
  fs.rmSync(archive);
  const values = `  expected ${expected}\n  received ${received}`;
  fail(1, `error: ${from} has the wrong checksum, and was not installed.\n${values}`);
}
execFileSync("tar", ["-xzf", archive, "-C", folder, "--strip-components=1", `${name}/bin/node`]);
fs.rmSync(archive);
