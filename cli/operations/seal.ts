// A tenant's kubeconfig and variables on their way to a machine that may not see the stack's state.
import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { kubeconfigFile } from "../../components/suites/host";
import { writePrivateFile } from "../../lib/host/files";
import { say } from "../../lib/host/say";
import { isSealingKey, sealText, unsealText } from "../../lib/model/envelope";
import { InputError } from "../../lib/model/errors";
import { requireUp } from "./hand-over";
import type { Stack } from "./stack";
import { suiteVariables } from "./suite";
import { checkTenant, credentialsIn, type Exports } from "./variables";

interface Share {
  kubeconfig: string;
  /** Each value in pieces, between which the path of the kubeconfig goes. */
  variables: Record<string, string[]>;
}

async function readKey(file: string, half: "public" | "private"): Promise<KeyObject> {
  const text = await readFile(file);
  try {
    const key = half === "public" ? createPublicKey(text) : createPrivateKey(text);
    if (isSealingKey(key)) return key;
  } catch {
    // OpenSSL's own message names nothing that a user could act on.
  }
  throw new InputError(`${file} is not a ${half} RSA key in PEM, of 2048 bits or more.`);
}

/** Encrypts what a tenant may know. Variables that are secret or name other kubeconfigs stay behind. */
export async function seal(stack: Stack, tenant: string, publicKeyFile: string): Promise<string> {
  const publicKey = await readKey(publicKeyFile, "public");
  const handedOver = await requireUp(stack);
  const { outputs, suite } = handedOver;
  checkTenant(stack, tenant, outputs.tenants);
  const file = kubeconfigFile(stack.name, tenant);
  // The path of the tenant e2e starts that of e2e-b.
  const ownPath = new RegExp(`${file.replace(/\W/g, "\\$&")}(?![\\w-])`);
  const share: Share = { kubeconfig: await readFile(file, "utf8"), variables: {} };
  for (const [name, value] of Object.entries(await suiteVariables({ ...handedOver, tenant }))) {
    const pieces = value.split(ownPath);
    if (suite.secret && Object.hasOwn(suite.env ?? {}, name))
      say(`warning: ${name} is left out, because scalebed:suite holds a secret.`);
    else if (pieces.some((piece) => piece.includes(stack.folder)))
      say(`warning: ${name} is left out, because it names another kubeconfig than the tenant's.`);
    else share.variables[name] = pieces;
  }
  return sealText(JSON.stringify(share), publicKey);
}

/** Writes the kubeconfig to a private file, and returns the variables. It needs no project. */
export async function unseal(
  sealedFile: string,
  { key, kubeconfig }: { key: string; kubeconfig: string },
): Promise<Exports> {
  const privateKey = await readKey(key, "private");
  const share = JSON.parse(unsealText(await readFile(sealedFile, "utf8"), privateKey)) as Share;
  const KUBECONFIG = path.resolve(kubeconfig);
  if (existsSync(KUBECONFIG))
    throw new InputError(`${kubeconfig} is there already. Give --kubeconfig a new file.`);
  await writePrivateFile(KUBECONFIG, share.kubeconfig);
  const variables = Object.entries(share.variables).map(([name, pieces]): [string, string] => [
    name,
    pieces.join(KUBECONFIG),
  ]);
  return {
    variables: { ...Object.fromEntries(variables), KUBECONFIG },
    pathFolders: [],
    secrets: await credentialsIn(KUBECONFIG),
  };
}
