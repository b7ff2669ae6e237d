// Helm installs a CRD from a chart's `crds/` folder only if the cluster lacks it, and never removes it.
import { isCrd } from "../../../lib/model/kinds";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";

interface WithCrds {
  objects: Manifest[];
  crdFolder: readonly string[];
}

export function isFromCrdFolder(object: KubeObject, crdFolder: readonly string[]): boolean {
  return isCrd(object) && crdFolder.includes(object.metadata.name);
}

/** The releases without the `crds/` that the cluster gets from elsewhere, or from another release. */
export function withoutProvidedCrds<T extends WithCrds>(
  releases: readonly T[],
  provided: readonly string[],
): T[] {
  const templated = releases.flatMap(({ objects, crdFolder }) =>
    objects.filter((object) => isCrd(object) && !isFromCrdFolder(object, crdFolder)),
  );
  const present = new Set([...provided, ...templated.map(({ metadata }) => metadata.name)]);
  return releases.map((release) => {
    const repeated = release.crdFolder.filter((name) => present.has(name));
    const objects = release.objects.filter((object) => !isFromCrdFolder(object, repeated));
    for (const { metadata } of objects.filter(isCrd)) present.add(metadata.name);
    return { ...release, objects };
  });
}
