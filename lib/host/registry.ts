import { printable, spellingsOf } from "../../components/charts/model/source";
import { ScalebedError } from "../model/errors";
import { itemsOf, valueAt } from "../model/json";
import { basicAuthorization, download, DownloadError, firstFound, isLoopback } from "./download";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
/** The second is what Helm pushed before 3.7. */
const CHART_LAYERS = [
  "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
  "application/tar+gzip",
];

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

/** A chart's archive from an OCI registry. As for Docker, one on loopback speaks plain HTTP. */
export async function pullChart(reference: URL, version: string): Promise<Buffer> {
  const host = reference.host === "docker.io" ? "registry-1.docker.io" : reference.host;
  const scheme = isLoopback(reference) ? "http" : "https";
  const base = `${scheme}://${host}/v2${reference.pathname.replace(/\/$/, "")}`;
  const authorized = authorizedFor(reference);
  const get = (path: string, accept?: string): Promise<Buffer> =>
    authorized((authorization) => download(new URL(`${base}/${path}`), { authorization, accept }));

  // A tag cannot hold a `+`.
  const tags = spellingsOf(version.replaceAll("+", "_"));
  const manifest = jsonIn(await firstFound(tags, (tag) => get(`manifests/${tag}`, MANIFEST)));
  const layer = itemsOf(valueAt(manifest, "layers")).find((candidate) =>
    CHART_LAYERS.includes(String(valueAt(candidate, "mediaType"))),
  );
  const digest = String(valueAt(layer, "digest"));
  if (/^\w+:[\da-f]+$/.test(digest)) return get(`blobs/${digest}`);
  throw new ScalebedError(`${printable(reference)}:${version} is not a Helm chart.`);
}
