import { isNamespace, NAMESPACE } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";

/** The namespaces that the objects are in, or are. */
export function namespacesOf(objects: readonly Manifest[]): string[] {
  const names = objects.flatMap((object) =>
    isNamespace(object) ? object.metadata.name : (object.metadata.namespace ?? []),
  );
  return [...new Set(names)];
}

/** One Namespace for each name, with the labels and annotations of all of its manifests. */
export function namespaceObjects(
  names: readonly string[],
  manifests: readonly Manifest[],
): Manifest[] {
  return names.map((name) => {
    const given = manifests.filter(({ metadata }) => metadata.name === name);
    const merged = (field: "labels" | "annotations"): Record<string, string> =>
      Object.fromEntries(given.flatMap(({ metadata }) => Object.entries(metadata[field] ?? {})));
    const metadata = { name, labels: merged("labels"), annotations: merged("annotations") };
    return { ...NAMESPACE, metadata };
  });
}
