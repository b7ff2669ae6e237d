import type { KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { ScalebedError } from "../../../lib/model/errors";
import type { KubeObject } from "../../../lib/model/kube-object";
import {
  chooseRelease,
  MARKETPLACE_NAMESPACE as namespace,
  type OperatorPackage,
  type OperatorRequest,
  type PackageManifest,
  type Release,
} from "../model/operators";
import { CATALOG_SOURCE } from "./olm";

interface CatalogSource extends KubeObject {
  status?: { connectionState?: { lastObservedState?: string } };
}

interface OperatorHub extends KubeObject {
  spec?: { disableAllDefaultSources?: boolean; sources?: { name: string; disabled?: boolean }[] };
}

async function readManifest(
  client: KubeClient,
  { name, catalog }: OperatorPackage,
): Promise<PackageManifest | undefined> {
  // Several catalogs may hold a package of one name, and a plain `get` picks any of them.
  const [manifest] = await client.list<PackageManifest>({
    apiVersion: "packages.operators.coreos.com/v1",
    kind: "PackageManifest",
    namespace,
    labelSelector: `catalog=${catalog}`,
    fieldSelector: `metadata.name=${name}`,
  });
  return manifest;
}

/** Why the package is not on offer yet. Throws when it never will be. */
async function explainAbsence(
  client: KubeClient,
  { title, name, catalog }: OperatorPackage,
): Promise<string> {
  const source = await client.get<CatalogSource>({ ...CATALOG_SOURCE, namespace, name: catalog });
  if (source) {
    const state = source.status?.connectionState?.lastObservedState ?? "not connected";
    return state === "READY"
      ? `catalog ${catalog} has no package ${name}. Install that operator yourself, and it is used.`
      : `catalog ${catalog} is ${state}. Check its pod in ${namespace}, and that the cluster has a Red Hat pull secret.`;
  }
  const hub = await client.get<OperatorHub>({
    apiVersion: "config.openshift.io/v1",
    kind: "OperatorHub",
    name: "cluster",
  });
  const listed = hub?.spec?.sources?.findLast((each) => each.name === catalog);
  if (!(listed ? listed.disabled : hub?.spec?.disableAllDefaultSources)) {
    return `there is no CatalogSource ${namespace}/${catalog}.`;
  }
  throw new ScalebedError(
    `Cannot install ${title}: catalog ${catalog} is turned off, as it is on a cluster with no ` +
      "Red Hat pull secret. Add one, and turn the catalog on in OperatorHub cluster.",
  );
}

/** What the catalog offers now, or an error that says what it has instead. */
export async function findRelease(client: KubeClient, request: OperatorRequest): Promise<Release> {
  const { operator } = request;
  const manifest = await readManifest(client, operator);
  if (manifest) return chooseRelease(manifest, request);
  const reason = await explainAbsence(client, operator);
  throw new ScalebedError(`Cannot install ${operator.title}: ${reason}`);
}

/** The catalogs of a new cluster take some minutes to fill. */
export function waitForPackage(client: KubeClient, operator: OperatorPackage): Promise<void> {
  return waitUntil(
    `a catalog to offer ${operator.title}`,
    async () =>
      (await readManifest(client, operator)) ? undefined : explainAbsence(client, operator),
    { timeoutMs: 10 * 60_000, intervalMs: 1000 },
  );
}
