// One kubeconfig for all of a stack's clusters, with the contexts that Kueue's own suite opens.
import { currentEntries } from "../../../lib/model/kubeconfig/contexts";
import { kubeconfigText } from "../../../lib/model/kubeconfig/write";

/** The suite opens the context of this and a cluster's name, whatever made the cluster. */
const PREFIX = "kind-";

/** How the suite must name each cluster: by its kind name, or else by its part in the stack. */
export function suiteNames(clusters: readonly { part: string; context: string }[]): string[] {
  const names = clusters.map(({ part, context }) =>
    context.startsWith(PREFIX) ? context.slice(PREFIX.length) : part,
  );
  return new Set(names).size === names.length ? names : clusters.map(({ part }) => part);
}

/**
 * The manager keeps its own context, which stays the current one.
 *
 * @param clusters The manager first, each with its name from `suiteNames`.
 */
export function mergedKubeconfig(
  clusters: readonly { name: string; kubeconfig: string }[],
): string {
  const entries = clusters.map(({ name, kubeconfig }) => ({
    ...currentEntries(kubeconfig),
    name: PREFIX + name,
  }));
  const contexts = entries.map(({ name }) => ({ name, context: { cluster: name, user: name } }));
  const [manager] = entries;
  const taken = contexts.some(({ name }) => name === manager?.context);
  return kubeconfigText(taken ? manager?.name : manager?.context, {
    clusters: entries.map(({ name, cluster }) => ({ name, cluster })),
    users: entries.map(({ name, user }) => ({ name, user })),
    contexts: taken ? contexts : [...contexts, { ...contexts[0], name: manager?.context }],
  });
}
