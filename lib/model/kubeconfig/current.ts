// What a connection reads from a kubeconfig that a cluster gave, or that was checked when it was read.
// Every process loads this, the idle ones too, so it does without the schema and its libraries.
import { load } from "js-yaml";
import { InputError } from "../errors";
import { itemsOf, valueAt } from "../json";
import type { ClusterEntry } from "./parse";
import type { User } from "./user";

/** The only extension that changes how a client behaves: exec plugins are given it. */
export const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

export interface CurrentContext {
  name: string;
  namespace: string;
  cluster: ClusterEntry;
  user: User;
}

function parse(kubeconfig: string): unknown {
  try {
    return load(kubeconfig);
  } catch {
    // The parser's message quotes the text, which holds credentials.
    throw new InputError("The kubeconfig is not valid YAML.");
  }
}

export function currentContext(kubeconfig: string): CurrentContext {
  const file = parse(kubeconfig);
  const entry = (kind: string, name: unknown): unknown =>
    valueAt(
      itemsOf(valueAt(file, `${kind}s`)).find((item) => valueAt(item, "name") === name),
      kind,
    );
  const name = valueAt(file, "current-context");
  const context = (entry("context", name) ?? {}) as Partial<Record<string, string>>;
  const cluster = entry("cluster", context.cluster);
  if (!cluster) throw new InputError("The kubeconfig has no current context with a cluster.");
  const user = entry("user", context.user) ?? {};
  return { name: String(name), namespace: context.namespace ?? "default", cluster, user };
}

/** The cluster's URL. As in kubectl, a bare host and port is plain HTTP. */
export function serverOf({ server }: ClusterEntry): string {
  const url = /^[^/]+\/?$/.test(server ?? "") ? `http://${server ?? ""}` : (server ?? "");
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new InputError(
    "The context's cluster needs a server such as https://api.example.com:6443.",
  );
}
