import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../../../components/charts/host/cache";
import { download } from "../../../../lib/host/download";
import { fetchChart } from "../../../../components/charts/host/fetch";
import { readManifests } from "../../../../components/charts/host/manifest-files";
import { configMap, failureOf, serve, writeChart } from "../../../support/charts";

const ARCHIVE = "the bytes of an archive";
const digest = sha256(ARCHIVE);
const BASIC = `Basic ${btoa("me:p@ss")}`;
let folder: string;

beforeEach(async () => {
  folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-charts-"));
  vi.stubEnv("SCALEBED_CACHE", path.join(folder, "cache"));
  vi.stubEnv("SCALEBED_CHART_MIRROR", undefined);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(folder, { recursive: true });
});

async function server(handler: RequestListener | Record<string, string>) {
  const started = await serve(
    typeof handler === "function"
      ? handler
      : ({ url }, response) => response.writeHead(url! in handler ? 200 : 404).end(handler[url!]),
  );
  onTestFinished(started.close);
  return started;
}

const contentOf = async (ref: any) => readFile(await fetchChart(ref), "utf8");

test("concurrent uses download once, later ones not at all, and a damaged copy is replaced", async () => {
  const { host, requests } = await server({ "/app-1.0.0.tgz": ARCHIVE });
  const ref = { chart: `http://${host}/app-1.0.0.tgz`, digest };
  expect(await Promise.all([ref, ref, ref].map(contentOf))).toEqual([ARCHIVE, ARCHIVE, ARCHIVE]);
  const file = await fetchChart(ref);
  expect(requests).toHaveLength(1);
  await writeFile(file, "altered");
  expect(await contentOf(ref)).toBe(ARCHIVE);
  expect(requests).toHaveLength(2);
});

test("a wrong digest shows both, a missing one shows what was found, and neither is cached", async () => {
  const { host } = await server({ "/app.tgz?sig=token": ARCHIVE });
  const chart = `http://me:password@${host}/app.tgz?sig=token`;
  const wrong = await failureOf(fetchChart({ chart, digest: "0".repeat(64) }));
  expect(wrong).toMatch(new RegExp(`expected sha256 0{64}\\s+found +sha256 ${digest}`));
  const missing = await failureOf(fetchChart({ chart }));
  expect(missing).toContain(`digest: sha256:${digest}`);
  const absent = await failureOf(fetchChart({ chart: chart.replace("app", "other"), digest }));
  expect(absent).toContain("404");
  expect(wrong + missing + absent).not.toMatch(/password|token/);
  expect(await readdir(path.join(folder, "cache", "charts"))).toEqual([]);
});

test("a repository's index gives the archive, and a new version is not served from the old digest", async () => {
  const index =
    "entries:\n  app:\n  - { version: v1.0.0, urls: [files/a.tgz] }\n  - { version: 2.0.0, urls: [/b.tgz] }\n";
  const { host, requests } = await server({
    "/repo/index.yaml": index,
    "/repo/files/a.tgz": ARCHIVE,
    "/b.tgz": "newer",
  });
  const chart = `http://me:p%40ss@${host}/repo/app`;
  expect(await contentOf({ chart, version: "1.0.0", digest })).toBe(ARCHIVE);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([BASIC, BASIC]);
  await expect(fetchChart({ chart, version: "2.0.0", digest })).rejects.toThrow(sha256("newer"));
  await expect(fetchChart({ chart, version: "3.0.0", digest })).rejects.toThrow(
    "It has v1.0.0, 2.0.0.",
  );
  await expect(fetchChart({ chart: `http://${host}/repo`, version: "1.0.0" })).rejects.toThrow(
    "then the chart's name",
  );
});

test("an OCI chart is pulled with a token, which does not follow a redirect to another host", async () => {
  const storage = await server({ "/blob": ARCHIVE });
  const layers = [
    {
      mediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
      digest: `sha256:${digest}`,
    },
  ];
  const registry = await server(({ url, headers }, response) => {
    if (
      url === "/token?service=test&scope=repository%3Acharts%2Fapp%3Apull" &&
      headers.authorization === BASIC
    ) {
      response.end('{"token":"granted"}');
    } else if (headers.authorization !== "Bearer granted") {
      response
        .writeHead(401, {
          "www-authenticate": `Bearer realm="http://${headers.host}/token",service="test"`,
        })
        .end();
    } else if (
      url === "/v2/charts/app/manifests/v1.0.0_1" &&
      headers.accept?.includes("oci.image.manifest")
    ) {
      response.end(JSON.stringify({ layers }));
    } else if (url === `/v2/charts/app/blobs/sha256:${digest}`) {
      response.writeHead(307, { location: `http://${storage.host}/blob` }).end();
    } else response.writeHead(404).end();
  });
  const ref = { version: "1.0.0+1", digest };
  await expect(fetchChart({ ...ref, chart: `oci://${registry.host}/charts/app` })).rejects.toThrow(
    "401",
  );
  expect(await contentOf({ ...ref, chart: `oci://me:p%40ss@${registry.host}/charts/app` })).toBe(
    ARCHIVE,
  );
  expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a mirror, folder or URL, stands in for the chart's home and is checked too", async () => {
  const home = await server({});
  const mirror = await server({ "/m/app-2.0.0.tgz": ARCHIVE });
  const chart = `oci://${home.host}/app`;
  await writeFile(path.join(folder, "app-v1.0.0.tgz"), ARCHIVE);
  vi.stubEnv("SCALEBED_CHART_MIRROR", folder);
  await expect(fetchChart({ chart, version: "1.0.0", digest: "0".repeat(64) })).rejects.toThrow(
    digest,
  );
  expect(await contentOf({ chart, version: "1.0.0", digest })).toBe(ARCHIVE);
  await expect(fetchChart({ chart, version: "2.0.0", digest })).rejects.toThrow(
    "has no app-2.0.0.tgz",
  );
  vi.stubEnv("SCALEBED_CHART_MIRROR", `http://${mirror.host}/m/`);
  expect(await contentOf({ chart, version: "2.0.0", digest })).toBe(ARCHIVE);
  expect(home.requests).toEqual([]);
});

test("a busy server and a broken transfer are retried, and a refusal is not", async () => {
  const { host, requests } = await server(({ url }, response) => {
    if (url === "/private") response.writeHead(403).end();
    else if (requests.length === 1) response.writeHead(503).end();
    else if (requests.length === 2)
      response.writeHead(200, { "content-length": 99 }).write("part", () => response.destroy());
    else response.end(ARCHIVE);
  });
  expect(String(await download(new URL(`http://${host}/`)))).toBe(ARCHIVE);
  await expect(download(new URL(`http://${host}/private`))).rejects.toThrow("403");
  expect(requests).toHaveLength(4);
});

test("an oversized body and endless redirects are refused", async () => {
  const { host } = await server(({ url }, response) =>
    url === "/big"
      ? response.end(Buffer.alloc(2 ** 21))
      : response.writeHead(302, { location: "/" }).end(),
  );
  await expect(download(new URL(`http://${host}/big`), { maxBytes: 2 ** 20 })).rejects.toThrow(
    "larger than 1 MiB",
  );
  await expect(download(new URL(`http://${host}/`))).rejects.toThrow("redirects more than");
});

test("a download goes through the proxy that the environment names", async () => {
  const proxy = await server((_request, response) => response.end(ARCHIVE));
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, `http://${proxy.host}`);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  // Only the proxy ever sees this name, which is reserved and leads nowhere.
  expect(await contentOf({ chart: "http://charts.invalid/app.tgz", digest })).toBe(ARCHIVE);
  expect(proxy.requests.map(({ url }) => url)).toEqual(["http://charts.invalid/app.tgz"]);
});

test("local charts need no digest, but one that is given must hold", async () => {
  const chart = await writeChart(path.join(folder, "app"), []);
  const archive = path.join(folder, "app.tgz");
  await writeFile(archive, "other");
  expect(await fetchChart({ chart })).toBe(chart);
  expect(await fetchChart({ chart: archive })).toBe(archive);
  await expect(fetchChart({ chart: archive, digest })).rejects.toThrow(sha256("other"));
  await expect(fetchChart({ chart, digest })).rejects.toThrow("is a folder");
  await expect(fetchChart({ chart: folder })).rejects.toThrow("no Chart.yaml");
  await expect(fetchChart({ chart: "bitnami/redis" })).rejects.toThrow("the repository's URL");
});

test("manifests come from a folder, or from a URL only with a digest", async () => {
  const text = JSON.stringify(configMap("a"));
  const { host, requests } = await server({ "/v1/all.yaml": text, "/v2/all.yaml": "newer" });
  const pinned = { source: `http://${host}/v1/all.yaml`, digest: sha256(text) };
  await expect(readManifests({ source: pinned.source })).rejects.toThrow(`sha256:${pinned.digest}`);
  expect(await readManifests(pinned)).toEqual([configMap("a")]);
  expect(await readManifests({ ...pinned, objects: [configMap("b")] })).toEqual([
    configMap("a"),
    configMap("b"),
  ]);
  expect(requests).toHaveLength(2);
  await expect(readManifests({ ...pinned, source: `http://${host}/v2/all.yaml` })).rejects.toThrow(
    sha256("newer"),
  );

  await expect(readManifests({ source: folder })).rejects.toThrow("holds no Kubernetes objects");
  await writeFile(path.join(folder, "a.json"), text);
  await writeFile(path.join(folder, "README.md"), "words");
  expect(await readManifests({ source: folder })).toEqual([configMap("a")]);
});
