// kubectl is the oracle: with the same kubeconfig and variables, a server must see the same client.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { execa } from "execa";
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { compiledScript } from "../../../lib/host/folders";
import { createAuthority, type Authority, type KeyPair } from "../../../lib/host/pki";
import { ensureProgram } from "../../../lib/host/tools";
import { readUserKubeconfig } from "../../../lib/host/user-kubeconfig";
import { KubeClient } from "../../../lib/kube/client";
import { Connection } from "../../../lib/kube/connection";
import { clearToDestroyCluster } from "../../../components/core/live/teardown";
import { singleContext } from "../../../lib/model/kubeconfig/write";
import { httpProxy, listen, socksProxy, type TestProxy } from "../../support/proxies";

/** A reserved name, which only a proxy of ours ever sees. */
const FAR = "api.cluster.invalid";
const EXEC_API = "client.authentication.k8s.io/v1";
const base64 = (value: string) => Buffer.from(value).toString("base64");
const jwt = (sub: string, seconds: number) =>
  `e30.${Buffer.from(JSON.stringify({ sub, exp: seconds })).toString("base64url")}.x`;
const [EXPIRED, LASTING, RENEWED] = [jwt("old", 1), jwt("kept", 4e9), jwt("new", 4e9)];

let root: string;
let authority: Authority;
let serving: https.ServerOptions;
let alice: KeyPair;
let secure: { port: number; close(): void };
let plain: typeof secure;
let visits: number;

/** An API server that tells what it saw of the client, and an OpenID issuer with a public client. */
async function answer(request: http.IncomingMessage, response: http.ServerResponse) {
  const { url, headersDistinct: headers } = request;
  const send = (status: number, body: object, more = {}) =>
    response
      .writeHead(status, { "content-type": "application/json", ...more })
      .end(JSON.stringify(body));
  const { pathname } = new URL(url!, "https://any");
  const form = new URLSearchParams(await text(request));
  if (pathname === "/.well-known/openid-configuration")
    return send(200, { token_endpoint: `https://127.0.0.1:${secure.port}/token` });
  if (pathname === "/token") {
    return form.get("client_id") === "cli" && form.get("refresh_token") === "again"
      ? send(200, { access_token: "unused", id_token: RENEWED })
      : send(400, { error: "invalid_grant" });
  }
  if (pathname === "/busy" && visits++ % 3 < 2) return send(429, {}, { "retry-after": "0" });
  if (pathname === "/stalled") return response.writeHead(200).flushHeaders();
  if (pathname === "/moved") return send(307, {}, { location: "/whoami" });
  if (pathname === "/away") return send(307, {}, { location: `http://127.0.0.1:${plain.port}/` });
  if (pathname === "/once" && visits++ === 1) return request.socket.destroy();
  if (headers.authorization?.[0] === "Bearer revoked") return send(401, {});
  const shown = Object.entries(headers).filter(([name]) =>
    /^(authorization|impersonate)/.test(name),
  );
  const certificate = (request.socket as TLSSocket).getPeerCertificate?.().subject?.CN;
  send(200, { path: pathname, certificate, ...Object.fromEntries(shown) });
}

beforeAll(async () => {
  authority = await createAuthority({ commonName: "ca" });
  const own = await authority.issue({ commonName: "api", hosts: ["127.0.0.1", FAR, "fd00::1"] });
  alice = await authority.issue({ commonName: "alice" });
  serving = { cert: own.certificate, key: own.key };
  const asking = { ca: authority.certificate, requestCert: true, rejectUnauthorized: false };
  secure = await listen(https.createServer({ ...serving, ...asking }, answer));
  plain = await listen(http.createServer(answer));
});
afterAll(() => [secure, plain].forEach((server) => server.close()));

beforeEach(async () => {
  root = await mkdtemp(path.join(os.tmpdir(), "scalebed-connection-"));
  visits = 0;
  vi.stubEnv("HOME", root);
  for (const name of Object.keys(process.env))
    if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(root, { recursive: true });
});

const at = (name: string) => path.join(root, name);

function kubeconfig(cluster: object = {}, user: object = { token: "t" }): string {
  const server = `https://127.0.0.1:${secure.port}`;
  const trusted = { server, "certificate-authority-data": base64(authority.certificate) };
  return singleContext("ci", { ...trusted, ...cluster }, user);
}

async function kubectl(url: string) {
  const args = ["--kubeconfig", at("config"), "get", "--raw", url];
  return JSON.parse((await execa(await ensureProgram("kubectl"), args, { input: "" })).stdout);
}

/** What the server saw of us, once it has seen the same of kubectl. */
async function seen(config: string, url = "/whoami") {
  await writeFile(at("config"), config);
  const stored = await readUserKubeconfig({ kubeconfig: "config" }, root);
  const ours = await new Connection(stored).json<any>("GET", url);
  expect(ours).toEqual(await kubectl(url));
  return ours;
}

/** A credential plugin: a script of `sh`, in which `say STATUS` prints the credential. */
async function plugin(script: string, settings: object = {}) {
  const say = `say() { printf '{"apiVersion":"${EXEC_API}","kind":"ExecCredential","status":%s}' "$1"; }`;
  await writeFile(at("login"), `#!/bin/sh\ncd "${root}"\n${say}\n${script}\n`, { mode: 0o755 });
  return {
    exec: { apiVersion: EXEC_API, command: at("login"), interactiveMode: "Never", ...settings },
  };
}

const certificateOf = ({ certificate, key }: KeyPair) =>
  JSON.stringify({ clientCertificateData: certificate, clientKeyData: key });

describe("a user", () => {
  test("may have a password, or a certificate and a token", async () => {
    expect((await seen(kubeconfig({}, { username: "me", password: "p:w" }))).authorization).toEqual(
      [`Basic ${base64("me:p:w")}`],
    );
    const user = {
      "client-certificate-data": base64(alice.certificate),
      "client-key-data": base64(alice.key),
      token: "t",
    };
    expect(await seen(kubeconfig({}, user))).toMatchObject({
      certificate: "alice",
      authorization: ["Bearer t"],
    });
  });

  test("has the token of its file, or else the written one", async () => {
    const config = kubeconfig({}, { token: "written", tokenFile: at("token") });
    const connection = new Connection(config);
    for (const token of ["written", "first", "second"]) {
      if (token !== "written") await writeFile(at("token"), `${token}\n`);
      expect((await seen(config)).authorization).toEqual([`Bearer ${token}`]);
      expect(await connection.json("GET", "/")).toMatchObject({
        authorization: [`Bearer ${token}`],
      });
    }
  });

  test("may act as another, with groups and extras", async () => {
    const as = {
      as: "zoë",
      "as-uid": "7",
      "as-groups": ["a", "b"],
      "as-user-extra": { "example.com/scope": ["x", "y"] },
    };
    expect(await seen(kubeconfig({}, { token: "t", ...as }))).toMatchObject({
      "impersonate-group": ["a", "b"],
      "impersonate-extra-example.com%2fscope": ["x", "y"],
    });
  });

  test.each([
    ["lasts", LASTING, LASTING],
    ["has expired", EXPIRED, RENEWED],
  ])("of OpenID Connect gets in when its token %s", async (_, given, sent) => {
    const config = {
      "idp-issuer-url": `https://127.0.0.1:${secure.port}/`,
      "idp-certificate-authority-data": base64(authority.certificate),
      "client-id": "cli",
      "id-token": given,
      "refresh-token": "again",
    };
    const user = { "auth-provider": { name: "oidc", config } };
    expect((await seen(kubeconfig({}, user))).authorization).toEqual([`Bearer ${sent}`]);
  });
});

describe("a credential plugin", () => {
  test("gets its arguments, variables and the cluster, and an input that ends", async () => {
    const user = await plugin(
      `cat; echo "$KUBERNETES_EXEC_INFO" >> info; say "{\\"token\\":\\"$1-$WHO\\"}"`,
      {
        command: "./login",
        args: ["a b"],
        env: [{ name: "WHO", value: "me" }],
        provideClusterInfo: true,
      },
    );
    const extensions = [
      { name: "client.authentication.k8s.io/exec", extension: { audience: "x" } },
    ];
    expect(
      (await seen(kubeconfig({ extensions, "tls-server-name": FAR }, user))).authorization,
    ).toEqual(["Bearer a b-me"]);
    const [ours, theirs] = (await readFile(at("info"), "utf8"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(ours).toEqual(theirs);
    expect(ours.spec.cluster.config).toEqual({ audience: "x" });
  });

  test("may answer in YAML", async () => {
    const user = await plugin(
      `printf 'apiVersion: ${EXEC_API}\\nkind: ExecCredential\\nstatus:\\n  token: t\\n'`,
    );
    expect((await seen(kubeconfig({}, user))).authorization).toEqual(["Bearer t"]);
  });

  test("is not run when the user has a token too", async () => {
    const user = { ...(await plugin("exit 1")), token: "written" };
    expect((await seen(kubeconfig({}, user))).authorization).toEqual(["Bearer written"]);
  });

  test("may give a certificate, and another when that expires", async () => {
    const user = await plugin('say "$(cat status)"');
    const connection = new Connection(kubeconfig({}, user));
    for (const pair of [alice, await authority.issue({ commonName: "bob" })]) {
      const status = {
        ...JSON.parse(certificateOf(pair)),
        expirationTimestamp: "2001-01-01T00:00:00Z",
      };
      await writeFile(at("status"), JSON.stringify(status));
      const ours = await connection.json<any>("GET", "/whoami");
      expect(ours).toEqual(await seen(kubeconfig({}, user)));
      expect(ours.certificate).toBe(pair === alice ? "alice" : "bob");
    }
  });

  test("runs once for all connections, and again when the server refuses its token", async () => {
    const user = await plugin(
      `[ -e runs ] && say '{"token":"good"}' || say '{"token":"revoked"}'; echo >> runs`,
    );
    const ask = () => new Connection(kubeconfig({}, user)).json<any>("GET", "/");
    for (const { authorization } of await Promise.all([ask(), ask(), ask()]))
      expect(authorization).toEqual(["Bearer good"]);
    expect(await readFile(at("runs"), "utf8")).toBe("\n\n");
  });

  test("shows its prompt while it waits", async () => {
    const user = await plugin(
      `echo Enter ABCD >&2; until [ -e entered ]; do sleep 0.02; done; say '{"token":"t"}'`,
    );
    const write = vi.spyOn(process.stderr, "write").mockImplementation((chunk) => {
      if (String(chunk).includes("Enter ABCD")) void writeFile(at("entered"), "");
      return true;
    });
    onTestFinished(() => write.mockRestore());
    expect(await new Connection(kubeconfig({}, user)).json("GET", "/")).toMatchObject({
      authorization: ["Bearer t"],
    });
  });

  test.each([
    [
      "is missing",
      "",
      { command: "no-such-login", installHint: "Ask IT." },
      /no-such-login is not installed.*Ask IT/,
    ],
    ["fails", "exit 3", {}, /login ended with 3/],
    ["prints something else", "echo '{hunter2'", {}, /printed no ExecCredential/],
    ["needs a terminal", "", { interactiveMode: "Always" }, /needs a terminal/],
    ["has only refused tokens", `say '{"token":"revoked"}'`, {}, /failed with 401/],
  ])("that %s fails as it does in kubectl, and says why", async (_, script, settings, message) => {
    const config = kubeconfig({}, await plugin(script, settings));
    const error = await new Connection(config).json<any>("GET", "/").catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("hunter2");
    await writeFile(at("config"), config);
    await expect(kubectl("/whoami")).rejects.toThrow("exit code 1");
  });
});

describe("a server", () => {
  const untrusted = { "certificate-authority-data": undefined };

  test("without TLS is sent no credentials, and needs no scheme", async () => {
    for (const scheme of ["http://", ""]) {
      const server = `${scheme}127.0.0.1:${plain.port}`;
      expect(await seen(kubeconfig({ ...untrusted, server }))).toEqual({ path: "/whoami" });
    }
  });

  test("must have a certificate that is trusted and bears the expected name", async () => {
    for (const cluster of [untrusted, { "tls-server-name": "other.invalid" }]) {
      await expect(seen(kubeconfig(cluster))).rejects.toThrow(/^Cannot reach.*certificate/);
      await expect(kubectl("/whoami")).rejects.toThrow("x509");
    }
    expect((await seen(kubeconfig({ "tls-server-name": "fd00::1" }))).path).toBe("/whoami");
  });

  test("may be trusted by its own certificate, or blindly", async () => {
    const pinned = { "certificate-authority-data": base64(String(serving.cert)) };
    expect((await seen(kubeconfig(pinned))).path).toBe("/whoami");
    const blind = kubeconfig({ ...untrusted, "insecure-skip-tls-verify": true });
    expect((await seen(`# YAML\n${blind.replace(": true", ": yes")}`)).path).toBe("/whoami");
  });

  test("may be trusted through the system's store", async ({ skip }) => {
    skip(process.platform !== "linux", "needs Linux, where SSL_CERT_FILE names the system's store");
    await writeFile(at("roots.pem"), authority.certificate);
    await writeFile(at("config"), kubeconfig(untrusted));
    vi.stubEnv("SSL_CERT_FILE", at("roots.pem"));
    // A process reads the store once.
    const script = `new (require(process.argv[1]).Connection)(fs.readFileSync(0, "utf8")).text("GET", "/whoami").then(console.log)`;
    const args = ["-e", script, compiledScript("lib/kube/connection")];
    const { stdout } = await execa(process.execPath, args, { inputFile: at("config") });
    expect(JSON.parse(stdout)).toEqual(await kubectl("/whoami"));
  });

  test.each(["/busy", "/moved"])("is asked again when it answers %s", async (url) => {
    expect((await seen(kubeconfig(), url)).authorization).toEqual(["Bearer t"]);
  });

  test("cannot send our credentials on to another", async () => {
    await expect(new Connection(kubeconfig()).json("GET", "/away")).rejects.toThrow(
      /307.*redirects to http:/,
    );
  });

  test("may close a connection that we kept", async () => {
    const connection = new Connection(kubeconfig());
    await connection.json("GET", "/once");
    expect(await connection.json("GET", "/once")).toMatchObject({ path: "/once" });
    expect(visits).toBe(3);
  });

  test("that stalls in the middle of an answer has timed out, and has not closed on us", async () => {
    const failure = await new Connection(kubeconfig())
      .text("GET", "/stalled", { timeoutMs: 1000 })
      .catch((error) => error);
    expect(failure.message).toContain("no answer in 1 s");
    expect(failure.cause.code).toBeUndefined();
  });
});

describe("a proxy", () => {
  const LOGIN = "me:p@ss";
  const IN_URL = "me:p%40ss";

  async function started(starting: Promise<TestProxy>): Promise<TestProxy> {
    const proxy = await starting;
    onTestFinished(proxy.close);
    return proxy;
  }

  async function expectToPass(proxy: TestProxy, cluster: object, target = `${FAR}:443`) {
    expect((await seen(kubeconfig({ server: `https://${FAR}`, ...cluster }))).path).toBe("/whoami");
    expect([...new Set(proxy.targets)]).toEqual([target]);
  }

  test.each([
    ["HTTPS_PROXY", `http://${IN_URL}@`],
    ["https_proxy", `${IN_URL}@`],
  ])("is taken from %s=%s…", async (name, start) => {
    const proxy = await started(httpProxy(secure.port, { login: LOGIN }));
    vi.stubEnv(name, start + proxy.host);
    await expectToPass(proxy, {});
  });

  test("in the kubeconfig applies whatever the variables say, to an IPv6 address too", async () => {
    const proxy = await started(httpProxy(secure.port));
    vi.stubEnv("HTTPS_PROXY", `127.0.0.1:${plain.port}`);
    vi.stubEnv("NO_PROXY", "*");
    const cluster = { server: "https://[fd00::1]:6443", "proxy-url": `http://${proxy.host}` };
    await expectToPass(proxy, cluster, "[fd00::1]:6443");
  });

  test("may speak TLS itself", async () => {
    const proxy = await started(httpProxy(secure.port, { tls: serving }));
    await expectToPass(proxy, { "proxy-url": `https://${proxy.host}` });
  });

  test("may speak SOCKS, and then resolves the name", async () => {
    const proxy = await started(socksProxy(secure.port, LOGIN));
    vi.stubEnv("HTTPS_PROXY", `socks5://${IN_URL}@${proxy.host}`);
    await expectToPass(proxy, {});
  });

  test("forwards plain HTTP", async () => {
    const proxy = await started(httpProxy(plain.port));
    vi.stubEnv("HTTP_PROXY", proxy.host);
    await expectToPass(proxy, { server: `http://${FAR}` }, FAR);
  });

  test("that refuses is named, without its password, and does not pass for a deleted cluster", async () => {
    const proxy = await started(httpProxy(secure.port, { login: LOGIN }));
    vi.stubEnv("HTTPS_PROXY", `http://me:hunter2@${proxy.host}`);
    const client = new KubeClient(kubeconfig({ server: `https://${FAR}` }));
    await expect(client.connection.json("GET", "/")).rejects.toThrow(
      `${FAR}: it answered 407 Proxy Authentication Required (through the proxy ${proxy.host})`,
    );
    proxy.close();
    const teardown = { owner: {} as any, ignoreDependents: false, onThisMachine: false };
    await expect(clearToDestroyCluster(client, teardown)).rejects.toThrow(
      /Cannot tell.*ECONNREFUSED/,
    );
  });
});
