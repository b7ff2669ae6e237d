import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { InputError, messageOf } from "../../model/errors";
import type { ClusterEntry } from "../../model/kubeconfig/parse";
import type { User } from "../../model/kubeconfig/user";
import { oidcLogin } from "./oidc";
import { renewing, type Credential, type Credentials } from "./renewal";
import { basicAuthorization } from "./tunnel";

/** What a kubeconfig gives under `KEY-data`, or in the file that `KEY` names. */
export function dataOf<Key extends string>(
  entry: Partial<Record<NoInfer<Key | `${Key}-data`>, string | null>>,
  key: Key,
): Buffer | undefined {
  const [data, file] = [entry[`${key}-data`], entry[key]];
  if (data) return Buffer.from(data, "base64");
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw new InputError(`Cannot read the kubeconfig's ${key}: ${messageOf(error)}`);
  }
}

/** The file is read each time, since a projected token is replaced every few minutes. */
async function tokenOf({ token, tokenFile }: User): Promise<User["token"]> {
  if (!tokenFile) return token;
  const content = await readFile(tokenFile, "utf8").catch((error: unknown) => {
    if (!token) throw error;
    return "";
  });
  return content.trim() || token;
}

async function writtenAuthorization(user: User): Promise<string | undefined> {
  const token = await tokenOf(user);
  if (token) return `Bearer ${token}`;
  return user.username ? basicAuthorization(user.username, user.password ?? "") : undefined;
}

/** As in kubectl, whatever is written in the kubeconfig comes before a plugin or a provider. */
export function credentialsOf(user: User, cluster: ClusterEntry): Credentials {
  const { exec, "auth-provider": provider } = user;
  const cert = dataOf(user, "client-certificate");
  const key = cert && dataOf(user, "client-key");
  const identity = cert && key && { cert, key };
  const hasAuthorization = [user.token, user.tokenFile, user.username].some(Boolean);
  if (exec && !hasAuthorization && !identity) {
    return renewing([exec, cluster], async () =>
      (await import("./exec-plugin")).runExecPlugin(exec, cluster),
    );
  }
  if (provider && !hasAuthorization) {
    const login = oidcLogin(
      provider.config ?? {},
      dataOf(provider.config ?? {}, "idp-certificate-authority"),
    );
    return renewing([user, cluster], async () => ({ ...(await login()), identity }));
  }
  return {
    current: async (): Promise<Credential> => ({
      authorization: await writtenAuthorization(user),
      identity,
    }),
    discard: () => false,
  };
}

/** The headers that ask the server to treat us as someone else. */
export function impersonationHeaders(user: User): Record<string, string | string[]> {
  if (!user.as) return {};
  const escaped = (key: string): string =>
    encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
  const extras = Object.entries(user["as-user-extra"] ?? {});
  // Node sends a header's characters as Latin-1, and the server reads UTF-8.
  const bytes = (value: string): string => Buffer.from(value).toString("latin1");
  return {
    "impersonate-user": bytes(user.as),
    ...(user["as-uid"] && { "impersonate-uid": user["as-uid"] }),
    ...(user["as-groups"] && { "impersonate-group": user["as-groups"].map(bytes) }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`impersonate-extra-${escaped(key)}`, values.map(bytes)]),
    ),
  };
}
