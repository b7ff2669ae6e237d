import { readFile } from "node:fs/promises";
import path from "node:path";
import type { HandedOver } from "../../../lib/host/hand-over";
import { credentialsWithin, namesCredential } from "../../../lib/model/diagnosis/masker";
import { itemsOf, isRecord } from "../../../lib/model/json";
import type { StackSpec } from "../../../stacks/schema";
import { PUBLISHED_PASSPHRASE } from "../secrets";
import type { Stack } from "../stack";

/** The variables that a stack file takes secrets from, wherever in it `fromEnv` stands. */
function variablesIn(value: unknown): unknown[] {
  if (!isRecord(value)) return itemsOf(value).flatMap(variablesIn);
  const { fromEnv, ...rest } = value;
  const named = isRecord(fromEnv) ? Object.values(fromEnv) : [fromEnv];
  return [...named, ...Object.values(rest).flatMap(variablesIn)];
}

/** The secrets that are known without asking a cluster, which may be dead. */
export async function secretsOf(
  { project }: Stack,
  { handedOver, spec }: { handedOver?: HandedOver; spec?: StackSpec },
): Promise<string[]> {
  const declared = new Set(variablesIn(spec));
  const variables = Object.entries(project.userEnv).flatMap(([name, value = ""]) => {
    const looksSecret = namesCredential(name) && !path.isAbsolute(value);
    return declared.has(name) || (looksSecret && value !== PUBLISHED_PASSPHRASE) ? [value] : [];
  });
  const tenants = Object.values(handedOver?.outputs.tenants ?? {});
  const kubeconfigs = await Promise.all(tenants.map((each) => readFile(each.kubeconfig, "utf8")));
  return [
    ...variables,
    ...(handedOver?.suite.secret ? Object.values(handedOver.suite.env ?? {}) : []),
    ...[project.ownBackend ?? "", ...kubeconfigs].flatMap(credentialsWithin),
  ];
}
