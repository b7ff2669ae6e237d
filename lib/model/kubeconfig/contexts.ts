import { InputError } from "../errors";
import { someOf } from "../text";
import { parseKubeconfig, type ClusterEntry, type KubeconfigFile, type UserEntry } from "./parse";

/** An entry, with the folder of the file that it came from. */
export interface Placed<Entry> {
  entry: Entry;
  folder: string;
}

export interface ChosenContext {
  name: string;
  cluster: Placed<ClusterEntry>;
  user: Placed<UserEntry>;
}

/** As in kubectl, the first file that has a name wins. */
function firstNamed<Item extends { name: string }>(
  files: readonly KubeconfigFile[],
  listOf: (file: KubeconfigFile) => Item[] | null | undefined,
  wanted: string | null | undefined,
): (Item & { folder: string }) | undefined {
  for (const file of files) {
    const item = listOf(file)?.find((each) => each.name === wanted);
    if (item) return { ...item, folder: file.folder };
  }
  return undefined;
}

export interface ContextChoice {
  context?: string;
  /** The user's everyday kubeconfig, where even a sole context changes without notice. */
  personal: boolean;
}

/** The named context, or the only one. `current-context` is never read: anything may change it. */
export function chooseContext(
  files: readonly KubeconfigFile[],
  { context, personal }: ContextChoice,
): ChosenContext {
  const names = [...new Set(files.flatMap((file) => file.contexts ?? []).map((each) => each.name))];
  if (names.length === 0) throw new InputError("The kubeconfig has no contexts.");
  if (context === undefined && (personal || names.length > 1)) {
    throw new InputError(
      `Set cluster.context to one of: ${someOf(names, 20)}. Scalebed never uses the current context.`,
    );
  }
  const found = firstNamed(files, (file) => file.contexts, context ?? names[0]);
  if (!found) {
    throw new InputError(
      `The kubeconfig has no context "${context ?? ""}". It has: ${someOf(names, 20)}.`,
    );
  }
  const wanted = found.context ?? {};
  const cluster = firstNamed(files, (file) => file.clusters, wanted.cluster);
  const user = firstNamed(files, (file) => file.users, wanted.user);
  const lacking = (what: string, entry?: string | null): InputError =>
    new InputError(
      `Context ${found.name} needs the ${what} "${entry ?? ""}", which the kubeconfig lacks.`,
    );
  if (!cluster?.cluster) throw lacking("cluster", wanted.cluster);
  if (wanted.user && !user) throw lacking("user", wanted.user);
  return {
    name: found.name,
    cluster: { entry: cluster.cluster, folder: cluster.folder },
    user: { entry: user?.user ?? {}, folder: user?.folder ?? found.folder },
  };
}

/** The cluster and the user of the current context, in a kubeconfig that a cluster gave. */
export function currentEntries(text: string): {
  context: string;
  cluster: ClusterEntry;
  user: UserEntry;
} {
  const file = parseKubeconfig(text, "A cluster's kubeconfig", "");
  const context = file["current-context"] ?? undefined;
  const { name, cluster, user } = chooseContext([file], { context, personal: false });
  return { context: name, cluster: cluster.entry, user: user.entry };
}
