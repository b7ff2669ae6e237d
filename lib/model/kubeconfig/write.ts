/** Inline credentials: a bearer token, or a client certificate and key in PEM. */
export type Credentials = { token: string } | { certificate: string; key: string };

export interface KubeconfigParts {
  /** Names the context, its cluster and its user. */
  name: string;
  server: string;
  /** PEM. Left out when the server has a publicly trusted certificate. */
  certificateAuthority?: string;
  credentials: Credentials;
  namespace?: string;
  /** The server is on this machine, where compressing an answer only costs time. */
  isNear?: boolean;
}

const base64 = (text: string): string => Buffer.from(text).toString("base64");

interface Entries {
  clusters: object[];
  users: object[];
  contexts: object[];
}

/** JSON is YAML too, and needs no quoting rules. */
export function kubeconfigText(current: string | undefined, entries: Entries): string {
  const config = { apiVersion: "v1", kind: "Config", "current-context": current, ...entries };
  return `${JSON.stringify(config, (_, value: unknown) => value ?? undefined, 2)}\n`;
}

/** A kubeconfig with one context, whose cluster and user have its name. */
export function singleContext(
  name: string,
  cluster: object,
  user: object,
  namespace?: string,
): string {
  return kubeconfigText(name, {
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  });
}

/** A self-contained kubeconfig with one context. */
export function renderKubeconfig(parts: KubeconfigParts): string {
  const { name, server, certificateAuthority, credentials, namespace, isNear } = parts;
  const cluster = {
    server,
    ...(certificateAuthority && { "certificate-authority-data": base64(certificateAuthority) }),
    ...(isNear && { "disable-compression": true }),
  };
  const user =
    "token" in credentials
      ? credentials
      : {
          "client-certificate-data": base64(credentials.certificate),
          "client-key-data": base64(credentials.key),
        };
  return singleContext(name, cluster, user, namespace);
}
