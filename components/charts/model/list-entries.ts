// Helm creates objects whose lists repeat a key, and Kubernetes accepts them. Server-side apply does
// not, so such lists are reduced to what the pod would have seen.
import { isRecord, itemsOf, valueAt } from "../../../lib/model/json";
import { groupKind } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";

type Entry = Record<string, unknown>;

const TEMPLATE = ["spec", "template", "spec"];

/** Where each kind has its pod's spec. An account's lists are at its top, under the same names. */
const LISTS_AT: Record<string, string[]> = {
  ServiceAccount: [],
  Pod: ["spec"],
  ReplicationController: TEMPLATE,
  "Deployment.apps": TEMPLATE,
  "StatefulSet.apps": TEMPLATE,
  "DaemonSet.apps": TEMPLATE,
  "ReplicaSet.apps": TEMPLATE,
  "Job.batch": TEMPLATE,
  "CronJob.batch": ["spec", "jobTemplate", ...TEMPLATE],
};

const KEY_OF: Record<string, (entry: Entry) => unknown[]> = {
  env: ({ name }) => [name],
  ports: ({ containerPort, protocol }) => [containerPort, protocol ?? "TCP"],
  imagePullSecrets: ({ name }) => [name],
  secrets: ({ name }) => [name],
  hostAliases: ({ ip }) => [ip],
};

/** Later variables may refer to the one that goes, as in `PATH=$(PATH):/opt`. */
function expand({ name, value }: Entry, later: readonly Entry[]): void {
  if (typeof value !== "string") return;
  for (const entry of later) {
    if (typeof entry.value !== "string") continue;
    entry.value = entry.value.replace(/\$\$|\$\([^)]*\)/g, (found) =>
      found === `$(${String(name)})` ? value : found,
    );
  }
}

/** Edits the lists of a pod or a container in place, and names the entries that it dropped. */
function dropRepeats(holder: unknown): string[] {
  if (!isRecord(holder)) return [];
  const dropped: string[] = [];
  for (const [list, keyOf] of Object.entries(KEY_OF)) {
    const entries = itemsOf(holder[list]).filter(isRecord);
    const keys = entries.map((entry) => keyOf(entry).map(String).join("/"));
    if (new Set(keys).size === keys.length) continue;
    holder[list] = entries.filter((entry, index) => {
      const next = keys.indexOf(keys[index] ?? "", index + 1);
      const successor = entries[next];
      if (!successor) return true;
      if (list === "env") expand(entry, entries.slice(index + 1, next + 1));
      if (list === "hostAliases")
        successor.hostnames = [...itemsOf(entry.hostnames), ...itemsOf(successor.hostnames)];
      dropped.push(`${list} ${keys[index] ?? ""}`);
      return false;
    });
  }
  return dropped;
}

/** The object with only the last of each repeated list entry, and the entries that were repeated. */
export function withoutRepeatedEntries(given: Manifest): { object: Manifest; repeated: string[] } {
  const path = LISTS_AT[groupKind(given)];
  if (!path) return { object: given, repeated: [] };
  const object = structuredClone(given);
  const pod = valueAt(object, ...path);
  const containers = ["initContainers", "containers"].flatMap((key) => itemsOf(valueAt(pod, key)));
  return { object, repeated: [...new Set([pod, ...containers].flatMap(dropRepeats))] };
}
