import { currentEntries } from "./contexts";
import { singleContext } from "./write";

/** The way to the same cluster as `admin`'s current context, with only this token for credentials. */
export function kubeconfigWithToken(
  admin: string,
  { name, namespace, token }: { name: string; namespace: string; token: string },
): string {
  const { cluster } = currentEntries(admin);
  return singleContext(name, { ...cluster, extensions: undefined }, { token }, namespace);
}
