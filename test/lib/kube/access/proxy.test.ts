import { spawnSync } from "node:child_process";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ensureProgram } from "../../../../lib/host/tools";
import { proxyFor } from "../../../../lib/kube/access/proxy";

const HTTPS_PROXY = "http://127.0.0.1:1";
const NAMED = "https://api.ci.invalid:6443";

const CASES: [server: string, env: Record<string, string>, port?: string][] = [
  [NAMED, {}, "1"],
  [NAMED, { https_proxy: "127.0.0.1:2" }, "1"],
  [NAMED, { HTTPS_PROXY: "", https_proxy: "127.0.0.1:2" }, "2"],
  [NAMED, { HTTPS_PROXY: "", HTTP_PROXY: HTTPS_PROXY, ALL_PROXY: HTTPS_PROXY }],
  ["http://api.ci.invalid", {}],
  ["https://localhost:6443", {}],
  ["https://127.8.0.1", {}],
  ["https://[::1]", {}],
  [NAMED, { NO_PROXY: "*" }],
  [NAMED, { no_proxy: "a.invalid, CI.invalid ,," }],
  [NAMED, { NO_PROXY: "a.invalid", no_proxy: "ci.invalid" }, "1"],
  [NAMED, { NO_PROXY: "i.invalid" }, "1"],
  [NAMED, { NO_PROXY: "*.ci.invalid" }],
  [NAMED, { NO_PROXY: ".api.ci.invalid" }, "1"],
  [NAMED, { NO_PROXY: "api.ci.invalid:6443" }],
  [NAMED, { NO_PROXY: "api.ci.invalid:443" }, "1"],
  ["https://192.0.2.7", { NO_PROXY: "192.0.2.0/29" }],
  ["https://192.0.2.8", { NO_PROXY: "192.0.2.0/29,2.8,192.0.2.0/,192.0.2.0/99" }, "1"],
  ["https://192.0.2.8", { NO_PROXY: "192.0.2.8:443" }],
  ["https://[2001:db8::1]", { NO_PROXY: "2001:db8::/32" }],
  ["https://[2001:db8::1]:6443", { NO_PROXY: "[2001:db8:0::1]:6443" }],
];

test.each(CASES)("%s with %j", (server, env, port) => {
  expect(proxyFor(new URL(server), undefined, { HTTPS_PROXY, ...env })?.port).toBe(port);
});

test("kubectl decides the same in each case", async ({ skip }) => {
  // With no network at all, its error tells which way it tried.
  const isolation = ["--user", "--map-root-user", "--net"];
  const isolated = spawnSync("unshare", [...isolation, "true"]).status === 0;
  skip(!isolated, "needs unshare, ip and the right to make a network namespace");
  const kubectl = await ensureProgram("kubectl");
  for (const [server, env, port] of CASES) {
    const args = [kubectl, "--server", server, "--token", "t", "get", "--raw", "/"];
    const options = { env: { HTTPS_PROXY, ...env, PATH: process.env.PATH }, extendEnv: false };
    const { stderr } = await execa("unshare", [...isolation, ...args], {
      ...options,
      reject: false,
    });
    expect(stderr).toContain("dial tcp");
    expect(/proxyconnect tcp: dial tcp 127.0.0.1:(\d)/.exec(stderr)?.[1], stderr).toBe(port);
  }
});

test("a proxy that is no URL is refused, without its password", () => {
  expect(() => proxyFor(new URL(NAMED), undefined, { https_proxy: "ftp://me:hunter2@a" })).toThrow(
    /^https_proxy is not the URL(?!.*hunter2)/,
  );
});
