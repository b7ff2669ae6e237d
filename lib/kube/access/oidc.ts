// kubectl's `auth-provider: oidc`: the kubeconfig's ID token while it lasts, then fresh ones.
import { json } from "node:stream/consumers";
import type { Credential } from "./renewal";
import { failureOf, Transport, type Request } from "./transport";
import { basicAuthorization } from "./tunnel";

type Fields = Partial<Record<string, string | null>>;

/** A token this close to its end would not last through the request. */
const MARGIN_MS = 10_000;

function credentialOf(idToken?: string | null): Required<Omit<Credential, "identity">> {
  const claims = Buffer.from(idToken?.split(".")[1] ?? "", "base64url").toString();
  const seconds = Number(/"exp"\s*:\s*([\d.eE+]+)/.exec(claims)?.[1] ?? 0);
  return { authorization: `Bearer ${idToken ?? ""}`, expires: seconds * 1000 - MARGIN_MS };
}

async function ask(
  address: string,
  authority: Buffer | undefined,
  request: Request,
): Promise<Fields> {
  const url = new URL(address);
  const response = await new Transport(url, { authority }).send(url, request);
  // A parser's message would quote the answer, which may hold tokens.
  const answer = (await json(response).catch(() => ({}))) as Fields;
  return response.statusCode === 200
    ? answer
    : { error: answer.error ?? `${response.statusCode ?? ""}` };
}

async function refresh(config: Fields, authority?: Buffer): Promise<Fields> {
  const { "client-secret": secret, "refresh-token": refreshToken } = config;
  if (!refreshToken) throw new Error("it has no refresh-token");
  const id = config["client-id"] ?? "";
  const issuer = config["idp-issuer-url"]?.replace(/\/$/, "") ?? "";
  const discovery = `${issuer}/.well-known/openid-configuration`;
  const found = await ask(discovery, authority, { method: "GET", headers: {} });
  const endpoint = found.token_endpoint;
  if (!endpoint) throw new Error(`${discovery} names no token endpoint`);
  const post = (fields: Record<string, string>, headers = {}): Promise<Fields> =>
    ask(endpoint, authority, {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
      body: String(
        new URLSearchParams({
          grant_type: "refresh_token",
          refresh_token: refreshToken,
          ...fields,
        }),
      ),
    });
  // Issuers differ in where they want the client's name. Go tries both, in this order.
  const authorization = basicAuthorization(
    encodeURIComponent(id),
    encodeURIComponent(secret ?? ""),
  );
  let answer = await post({}, { authorization });
  if (answer.error)
    answer = await post({ client_id: id, ...(secret && { client_secret: secret }) });
  if (!answer.id_token) throw new Error(`the issuer answered ${answer.error ?? "without one"}`);
  return { "id-token": answer.id_token, "refresh-token": answer.refresh_token ?? refreshToken };
}

/** Fresh tokens stay in memory: the user's kubeconfig is never written to. */
export function oidcLogin(config: Fields, authority?: Buffer): () => Promise<Credential> {
  let latest = config;
  return async () => {
    if (Date.now() < credentialOf(latest["id-token"]).expires)
      return credentialOf(latest["id-token"]);
    const fresh = await refresh(latest, authority).catch((error: unknown) => {
      throw new Error(
        `the kubeconfig's id-token has expired and cannot be renewed: ${failureOf(error)}. Log in again.`,
      );
    });
    latest = { ...latest, ...fresh };
    return credentialOf(latest["id-token"]);
  };
}
