import { readFile } from "node:fs/promises";
import path from "node:path";
import type { HandedOver } from "../../../components/suites/host";
import { credentialsWithin, namesCredential } from "../../../diagnosis/model";
import { PUBLISHED_PASSPHRASE } from "../project";
import type { Stack } from "../stack";

/** What may be secret besides the stack's declared secrets, found without a cluster, which may be dead. */
export async function likelySecrets(
  { project }: Stack,
  handedOver?: HandedOver,
): Promise<string[]> {
  const variables = Object.entries(project.userEnv).flatMap(([name, value = ""]) => {
    const looksSecret = namesCredential(name) && !path.isAbsolute(value);
    return looksSecret && value !== PUBLISHED_PASSPHRASE ? [value] : [];
  });
  const tenants = Object.values(handedOver?.outputs.tenants ?? {});
  const kubeconfigs = await Promise.all(tenants.map((each) => readFile(each.kubeconfig, "utf8")));
  return [
    ...variables,
    ...(handedOver?.suite.secret ? Object.values(handedOver.suite.env ?? {}) : []),
    ...[project.ownBackend ?? "", ...kubeconfigs].flatMap(credentialsWithin),
  ];
}
