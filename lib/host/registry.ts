import { ScalebedError } from "../model/errors";
import { valueAt } from "../model/json";
import { printable } from "../model/urls";
import { basicAuthorization, download, DownloadError, isLoopback } from "./download";

export function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** Answers a registry's challenge: with the reference's own credentials, or a token had for them. */
async function authorize(reference: URL, challenge: string): Promise<string | undefined> {
  const credentials = basicAuthorization(reference);
  if (!/^bearer /i.test(challenge)) return credentials;
  const field = (name: string): string | undefined =>
    new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1];
  const realm = URL.parse(field("realm") ?? "");
  if (!realm || (realm.protocol !== "https:" && !(isLoopback(realm) && isLoopback(reference)))) {
    throw new ScalebedError(
      `${printable(reference)} names no https:// service to get a token from.`,
    );
  }
  const service = field("service");
  if (service !== undefined) realm.searchParams.set("service", service);
  realm.searchParams.set(
    "scope",
    field("scope") ?? `repository:${reference.pathname.slice(1)}:pull`,
  );
  const answer = jsonIn(await download(realm, { authorization: credentials }));
  const token = valueAt(answer, "token") ?? valueAt(answer, "access_token");
  if (typeof token === "string") return `Bearer ${token}`;
  throw new ScalebedError(`${printable(realm)} gave no token for ${printable(reference)}.`);
}

/** Runs a request with the repository's authorization, which it gets when the registry asks for one. */
export type Authorized = <T>(request: (authorization?: string) => Promise<T>) => Promise<T>;

export function authorizedFor(reference: URL): Authorized {
  let authorization: string | undefined;
  return (request) =>
    request(authorization).catch(async (error: unknown) => {
      if (!(error instanceof DownloadError) || error.status !== 401) throw error;
      authorization = await authorize(reference, error.challenge ?? "");
      return request(authorization);
    });
}
