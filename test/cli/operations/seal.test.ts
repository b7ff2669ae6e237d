import { generateKeyPairSync } from "node:crypto";
import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { seal, unseal } from "../../../cli/operations/seal";
import { openStack } from "../../../cli/operations/stack";
import { writeHandOver } from "../../../components/suites/host/hand-over";

let folder: string;
let count = 0;
const at = (file: string) => path.join(folder, file);
const kubeconfig = (token: string) => `users:\n- user:\n    token: ${token}\n`;

async function sealed(suite: object, tenant = "e2e", key = "a.pub"): Promise<string> {
  const tenants = {
    e2e: { kubeconfig: kubeconfig("own-token"), namespaces: { e2e: "e2e-pr-1" } },
    "e2e-b": { kubeconfig: kubeconfig("other-token"), namespaces: {} },
  };
  const outputs: any = {
    kubeconfig: kubeconfig("admin-token"),
    tenants,
    pools: {},
    capabilities: {},
  };
  await writeHandOver({ stack: "s", outputs: { ...outputs, context: "c" }, suite });
  return seal(await openStack("s"), tenant, at(key));
}

async function opened(text: string, key = "a.key", to = `kubeconfig-${++count}`) {
  await writeFile(at("sealed"), text);
  return unseal(at("sealed"), { key: at(key), kubeconfig: at(to) });
}

beforeAll(async () => {
  folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-seal-"));
  vi.stubEnv("SCALEBED_HOME", at("home"));
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  for (const [name, modulusLength] of Object.entries({ a: 2048, b: 2048, weak: 1024 })) {
    const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength });
    await writeFile(at(`${name}.pub`), publicKey.export({ type: "spki", format: "pem" }));
    await writeFile(at(`${name}.key`), privateKey.export({ type: "pkcs8", format: "pem" }));
  }
});
afterAll(() => rm(folder, { recursive: true }));

test("the tenant's kubeconfig and variables arrive, and no other kubeconfig is named", async () => {
  const env = {
    NOTE: "it's\n$(id) $&",
    OWN: "--kubeconfig={{tenants.e2e.kubeconfig}}",
    ADMIN: "{{kubeconfig}}",
    OTHER: "{{tenants.e2e-b.kubeconfig}}",
  };
  const text = await sealed({ env });
  expect(text + Buffer.from(JSON.parse(text).data, "base64")).not.toContain("own-token");
  const { variables, secrets } = await opened(text, "a.key", "arrived");
  const KUBECONFIG = at("arrived");
  expect(variables).toEqual({ KUBECONFIG, NOTE: env.NOTE, OWN: `--kubeconfig=${KUBECONFIG}` });
  expect(secrets).toEqual(["own-token"]);
  expect(await readFile(KUBECONFIG, "utf8")).toBe(kubeconfig("own-token"));
  expect((await stat(KUBECONFIG)).mode & 0o077).toBe(0);
});

test("secret variables stay behind, and the preset's go", async () => {
  const suite = { preset: "llm-d", env: { HF_TOKEN: "x", POOL_GROUP: "g" }, secret: true };
  const { variables } = await opened(await sealed(suite));
  expect(variables).toMatchObject({ LLMD_NS: "e2e-pr-1" });
  expect(variables).not.toHaveProperty("HF_TOKEN");
});

test("another key, a changed byte and other text are refused", async () => {
  const text = await sealed({});
  const changed = text.replace(/(?<="data":")./, (first) => (first === "A" ? "B" : "A"));
  await expect(opened(text, "b.key")).rejects.toThrow("cannot be unsealed");
  for (const bad of [changed, "", "{}"])
    await expect(opened(bad)).rejects.toThrow("cannot be unsealed");
});

test("bad keys, an unknown tenant and a file that is there are refused", async () => {
  await expect(sealed({}, "e2e", "weak.pub")).rejects.toThrow("2048 bits or more");
  await expect(sealed({}, "nobody")).rejects.toThrow('no tenant "nobody"');
  await expect(opened(await sealed({}), "a.pub")).rejects.toThrow("not a private RSA key");
  await expect(opened(await sealed({}), "a.key", "a.pub")).rejects.toThrow("is there already");
});
