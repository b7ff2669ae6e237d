// The secrets that a stack is given: the encrypted values of its file, and the variables that it names.
import path from "node:path";
import YAML from "yaml";
import { credentialsWithin, Masker } from "../../diagnosis/model";
import { readIfPresent, writePrivateFile } from "../../lib/host/files";
import { messageOf, ScalebedError } from "../../lib/model/errors";
import { isRecord, itemsOf } from "../../lib/model/json";
import { decryptConfig } from "./backend";
import type { Stack } from "./stack";

type StackFile = Record<string, unknown>;

/** Every value under `key`, however deep. */
function valuesUnder(key: string, value: unknown): unknown[] {
  if (!isRecord(value)) return itemsOf(value).flatMap((item) => valuesUnder(key, item));
  const { [key]: found, ...rest } = value;
  const inner = Object.values(rest).flatMap((each) => valuesUnder(key, each));
  return found === undefined ? inner : [found, ...valuesUnder(key, found), ...inner];
}

const isText = (value: unknown): value is string => typeof value === "string";

const ciphertextsIn = ({ config }: StackFile): string[] =>
  valuesUnder("secure", config).filter(isText);

const parse = (text: string | undefined): StackFile => (YAML.parse(text ?? "") ?? {}) as StackFile;

function fromVariables({ project }: Stack, { config }: StackFile): string[] {
  const values = (key: string): string[] =>
    valuesUnder(key, config)
      .flatMap((named) => (isRecord(named) ? Object.values(named) : [named]))
      .filter(isText)
      .flatMap((name) => project.userEnv[name] ?? []);
  const kubeconfigs = values("kubeconfigEnv").flatMap((text) => [
    text,
    Buffer.from(text, "base64").toString(),
  ]);
  return [...values("fromEnv"), ...kubeconfigs.flatMap(credentialsWithin)];
}

/** Starting Pulumi takes a second, and a command may run the engine several times. */
const decrypted = new Map<string, string[]>();

/**
 * Pulumi decrypts a section as a whole, and does not say which of its values were secret. So each
 * gets a key of its own, in a file that also keeps the earlier ones: a cluster's events and old pods
 * still quote a secret after it has been changed.
 */
async function decrypt(stack: Stack, file: StackFile): Promise<string[]> {
  const { encryptionsalt, secretsprovider, encryptedkey } = file;
  const ledger = path.join(stack.workFolder, "secrets.yaml");
  const attempt = async (ciphertexts: string[]): Promise<string[]> => {
    if (ciphertexts.length === 0) return [];
    const entries = [...new Set(ciphertexts)].map((secure, n) => [`secrets:s${n}`, { secure }]);
    const config = Object.fromEntries(entries) as object;
    const text = YAML.stringify({ encryptionsalt, secretsprovider, encryptedkey, config });
    await writePrivateFile(ledger, text);
    const values = decrypted.get(text) ?? (await decryptConfig(stack, ledger));
    if (values) decrypted.set(text, values);
    return values ?? [];
  };
  const [earlier, current] = [parse(await readIfPresent(ledger)), file].map(ciphertextsIn) as [
    string[],
    string[],
  ];
  return attempt([...earlier, ...current]).catch((error: unknown) => {
    // The earlier ones may be from before a change of the stack's key.
    if (earlier.every((each) => current.includes(each))) throw error;
    return attempt(current);
  });
}

/**
 * @param fileText The stack's file as it is today. Default: the one that Pulumi was last handed.
 * @throws When the file has secrets that cannot be decrypted, since they could then not be masked.
 */
export async function declaredSecrets(stack: Stack, fileText?: string): Promise<string[]> {
  const file = parse(fileText ?? (await readIfPresent(stack.configFile)));
  const encrypted = await decrypt(stack, file).catch((error: unknown) => {
    throw new ScalebedError(
      `The secrets of ${stack.name} cannot be decrypted, so they could not be kept out of the output. ${messageOf(error)}`,
    );
  });
  return [...encrypted, ...fromVariables(stack, file)];
}

/** For the output of a run of the engine. What we cannot decrypt it cannot either, and it says why. */
export async function engineMasker(stack: Stack): Promise<Masker> {
  const masker = new Masker();
  const secrets = await declaredSecrets(stack).catch((error: unknown) => {
    if (!(error instanceof ScalebedError)) throw error;
    return [];
  });
  for (const secret of secrets) masker.declare(secret);
  return masker;
}
