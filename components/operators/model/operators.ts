import compareVersions from "semver/functions/compare";
import validVersion from "semver/functions/valid";
import { ScalebedError } from "../../../lib/model/errors";
import type { KubeObject } from "../../../lib/model/kube-object";

export const MARKETPLACE_NAMESPACE = "openshift-marketplace";

/** An operator in one of OpenShift's catalogs. This is stored in state. */
export interface OperatorPackage {
  /** For messages. */
  title: string;
  /** The package's name, which its Subscription takes too. */
  name: string;
  catalog: string;
  channel: string;
  /** What its ClusterServiceVersions are called, up to the first dot. */
  csvName: string;
  /** The namespaces that its OperatorGroup must cover. */
  watches: "own" | "all";
  /** The kind that puts it to work. Only the operator can finish deleting one. */
  operand: { apiVersion: string; kind: string };
  /** Cluster-scoped objects that it makes and never removes. */
  litter: { apiVersion: string; kind: string; name: string }[];
}

/** An operator as a stack wants it. */
export interface OperatorRequest {
  operator: OperatorPackage;
  namespace: string;
  /** `2.19.0` for its newest build, or one build: `2.19.0-4`. Without it, the channel is followed. */
  version?: string;
}

/** Which parts of an operator the stack declares. The others are someone else's. */
export interface OperatorPlan extends OperatorRequest {
  declares: { namespace: boolean; group: boolean; subscription: boolean; operand: boolean };
}

/** On a cluster that the stack creates, everything is the stack's. */
export function wholeOperator(request: OperatorRequest): OperatorPlan {
  return {
    ...request,
    declares: { namespace: true, group: true, subscription: true, operand: true },
  };
}

export interface PackageManifest extends KubeObject {
  status: { channels: { name: string; currentCSV: string; entries?: { name: string }[] }[] };
}

/** What to subscribe to. `csv` is set when the version is pinned. */
export interface Release {
  channel: string;
  csv?: string;
}

/** `custom-metrics-autoscaler.v2.19.0-4` is `2.19.0-4`. Some operators write no `v`. */
export function versionOfCsv(csv: string): string {
  return csv.replace(/^[^.]*\.v?/, "");
}

export function isBuildOf(csv: string, version: string): boolean {
  const found = versionOfCsv(csv);
  return found === version || found.startsWith(`${version}-`);
}

function newestFirst(a: string, b: string): number {
  return validVersion(a) && validVersion(b) ? compareVersions(b, a) : b.localeCompare(a);
}

/** Names of builds cannot be derived from a version, so they are looked up in the catalog. */
export function chooseRelease(
  { status: { channels } }: PackageManifest,
  { operator, version }: OperatorRequest,
): Release {
  const { title, catalog, channel } = operator;
  if (version === undefined) {
    if (channels.some(({ name }) => name === channel)) return { channel };
    const names = channels.map(({ name }) => name).join(", ");
    throw new ScalebedError(
      `Catalog ${catalog} has no channel ${channel} of ${title}, only ${names}. Install that operator yourself, and it is used.`,
    );
  }
  const offered = channels
    .flatMap(({ name, currentCSV, entries = [] }) =>
      [currentCSV, ...entries.map((entry) => entry.name)].map((csv) => ({ channel: name, csv })),
    )
    .sort(
      (a, b) =>
        newestFirst(versionOfCsv(a.csv), versionOfCsv(b.csv)) ||
        Number(b.channel === channel) - Number(a.channel === channel),
    );
  const release = offered.find(({ csv }) => isBuildOf(csv, version));
  if (release) return release;
  const versions = [...new Set(offered.map(({ csv }) => versionOfCsv(csv)))].join(", ");
  throw new ScalebedError(
    `Catalog ${catalog} has no version ${version} of ${title}. Pin one that it has: ${versions}.`,
  );
}
