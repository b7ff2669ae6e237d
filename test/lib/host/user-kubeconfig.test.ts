import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import * as fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import YAML from "yaml";
import { readUserKubeconfig } from "../../../lib/host/user-kubeconfig";
import { InputError } from "../../../lib/model/errors";
import { parseKubeconfig } from "../../../lib/model/kubeconfig/parse";
import { kubeconfigWithToken } from "../../../lib/model/kubeconfig/token";
import { damaged } from "../../support/fuzz";

let root: string;
beforeEach(async () => {
  root = await mkdtemp(path.join(os.tmpdir(), "scalebed-kubeconfig-"));
  vi.stubEnv("HOME", root);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(root, { recursive: true });
});

async function write(file: string, content: string | Buffer) {
  await mkdir(path.dirname(path.join(root, file)), { recursive: true });
  await writeFile(path.join(root, file), content);
}

function config(names: string[], { cluster = {}, user = undefined as object | undefined } = {}) {
  return {
    apiVersion: "v1",
    "current-context": names.at(-1),
    clusters: names.map((name) => ({
      name,
      cluster: { server: `https://${name}.invalid`, ...cluster },
    })),
    users: names.map((name) => ({ name, user: user ?? { token: `${name}-secret` } })),
    contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
  };
}

const read = async (source: object) => JSON.parse(await readUserKubeconfig(source, root));
const base64 = (text: string) => Buffer.from(text).toString("base64");
const clean = YAML.stringify(config(["ci"]));

describe("the context", () => {
  test("is never the current one", async () => {
    await write("k", YAML.stringify(config(["ci", "prod"])));
    await expect(read({ kubeconfig: "k" })).rejects.toThrow(
      "Set cluster.context to one of: ci, prod.",
    );
    await expect(read({ kubeconfig: "k", context: "cj" })).rejects.toThrow(
      'no context "cj". It has: ci, prod',
    );
  });

  test("comes without the credentials of the others", async () => {
    await write("k", YAML.stringify(config(["ci", "prod"])));
    const text = await readUserKubeconfig({ kubeconfig: "k", context: "ci" }, root);
    expect(text).toContain("ci-secret");
    expect(text).not.toContain("prod");
  });

  test("must be named in the user's own file, even when it is the only one", async () => {
    await write(".kube/config", clean);
    await write("other", clean);
    vi.stubEnv("KUBECONFIG", path.join(root, "other"));
    await expect(read({ kubeconfig: "~/.kube/config" })).rejects.toThrow("Set cluster.context");
    await expect(read({ kubeconfigEnv: "KUBECONFIG" })).rejects.toThrow("Set cluster.context");
    expect((await read({ kubeconfig: "~/.kube/config", context: "ci" }))["current-context"]).toBe(
      "ci",
    );
  });
});

test.each([
  ["JSON", JSON.stringify(config(["ci"]), undefined, "\t")],
  ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
  [
    "a tool's timestamps",
    YAML.stringify(
      config(["ci"], { cluster: { extensions: [{ name: "x", extension: { at: 1 } }] } }),
    ),
  ],
])("a file with %s reads as the clean one", async (_, content) => {
  await write("clean", clean);
  await write("other", content);
  expect(await read({ kubeconfig: "other" })).toEqual(await read({ kubeconfig: "clean" }));
});

test.each([
  ["text", clean],
  ["base64 in lines", `${base64(clean).replace(/.{76}/g, "$&\n")}\n`],
  ["a path", "clean"],
])("a variable may hold %s", async (_, value) => {
  await write("clean", clean);
  vi.stubEnv("CI_KUBECONFIG", value);
  expect(await read({ kubeconfigEnv: "CI_KUBECONFIG" })).toEqual(
    await read({ kubeconfig: "clean" }),
  );
});

test("in a list the first file wins, and each entry's paths start at its own file", async () => {
  const { clusters, users, contexts } = config(["ci"], {
    cluster: { "certificate-authority": "ca.pem" },
    user: { "client-certificate": "../me.crt", "client-key": "me.key", tokenFile: "token" },
  });
  await write("a/k", YAML.stringify({ clusters, contexts }));
  await write("b/k", YAML.stringify({ ...config(["ci"]), users }));
  for (const file of ["a/ca.pem", "me.crt", "b/me.key"]) await write(file, file);
  await write("b/token", "abc\n");
  const result = await read({ kubeconfig: "missing:a/k::b/k" });
  expect(result.clusters[0].cluster).toEqual({
    server: "https://ci.invalid",
    "certificate-authority-data": base64("a/ca.pem"),
  });
  expect(result.users[0].user).toEqual({
    "client-certificate-data": base64("me.crt"),
    "client-key-data": base64("b/me.key"),
    token: "abc",
  });
});

test.each([
  ["./bin/login", () => path.join(root, "sub/bin/login")],
  ["kubelogin", () => "kubelogin"],
])("the exec plugin %s is found as kubectl finds it", async (command, expected) => {
  const exec = { apiVersion: "client.authentication.k8s.io/v1", command, args: ["get"], env: null };
  await write("sub/k", YAML.stringify(config(["ci"], { user: { exec } })));
  const { users } = await read({ kubeconfig: "sub/k" });
  expect(users[0].user.exec).toEqual({
    apiVersion: exec.apiVersion,
    command: expected(),
    args: ["get"],
  });
});

const aliasBomb = [
  "a0: &a0 [x, x]",
  ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
];

test.each([
  [
    "broken YAML",
    "users:\n- name: a\n  user: {token: hunter2\nclusters: [",
    /not valid YAML or JSON: see its line \d/,
  ],
  ["some other text", "hunter2", "is not a kubeconfig"],
  ["an empty file", "", "has no contexts"],
  ["a wrong type", "clusters: hunter2", "clusters is missing or has the wrong type"],
  [
    "a missing cluster",
    YAML.stringify({ ...config(["ci"]), clusters: [] }),
    'needs the cluster "ci"',
  ],
  ["a missing user", YAML.stringify({ ...config(["ci"]), users: null }), 'needs the user "ci"'],
  ["no server", YAML.stringify(config(["ci"], { cluster: { server: "" } })), "needs a server"],
  [
    "a missing certificate",
    YAML.stringify(config(["ci"], { cluster: { "certificate-authority": "gone" } })),
    "gone, which does not exist",
  ],
  [
    "a provider that kubectl has dropped",
    YAML.stringify(config(["ci"], { user: { "auth-provider": { name: "gcp" } } })),
    "Use an exec plugin",
  ],
  [
    "a plugin with no command",
    YAML.stringify(config(["ci"], { user: { exec: { apiVersion: "hunter2" } } })),
    "exec.command is missing",
  ],
  ["too many bytes", "#".repeat(4 * 2 ** 20 + 1), "larger than the limit of 4 MiB"],
  ["deep nesting", "[".repeat(1_000_000), "nests deeper than 64"],
  ["too many values", `[${"1,".repeat(1_000_000)}]`, "more than 50000 values"],
  ["aliases that multiply", aliasBomb.join("\n"), "alias"],
  ["a circular alias", "users: &a [*a]", "alias"],
])("%s is refused without quoting it", async (_, content, message) => {
  await write("k", content);
  const error = await read({ kubeconfig: "k" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("hunter2");
});

test("a source that gives nothing is an error, not the ambient cluster", async () => {
  await write(".kube/config", clean);
  vi.stubEnv("EMPTY", "");
  vi.stubEnv("MANGLED", "hunter2");
  await expect(read({ kubeconfig: "gone" })).rejects.toThrow(`There is no file ${root}/gone.`);
  await expect(read({ kubeconfig: ".kube" })).rejects.toThrow("Cannot read");
  await expect(read({ kubeconfig: "k:".repeat(101) })).rejects.toThrow("at most 100 paths");
  await expect(read({ kubeconfigEnv: "EMPTY" })).rejects.toThrow("The variable EMPTY is empty");
  await expect(read({ kubeconfigEnv: "MANGLED" })).rejects.toThrow(/^(?!.*hunter2).*holds neither/);
});

test("a damaged kubeconfig parses or is refused as bad input", async () => {
  await fc.assert(
    fc.property(damaged(clean), (text) => {
      try {
        expect(parseKubeconfig(text, "It", "/").folder).toBe("/");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 300 },
  );
});

test("a tenant's kubeconfig keeps the way to the cluster, and none of the administrator's credentials", () => {
  const cluster = { "tls-server-name": "api", "certificate-authority-data": "Q0E=" };
  const admin = YAML.stringify(config(["other", "ci"], { cluster }));
  const text = kubeconfigWithToken(admin, { name: "e2e", namespace: "e2e", token: "own" });
  expect(JSON.parse(text)).toMatchObject({
    clusters: [{ cluster: { server: "https://ci.invalid", ...cluster } }],
    users: [{ user: { token: "own" } }],
    contexts: [{ context: { namespace: "e2e" } }],
  });
  expect(text).not.toContain("secret");
});
