import { qualifiedName, type KubeObject } from "../model/kube-object";
import { POD } from "../model/pod";
import { troubleOf, type PodReport } from "../model/pod-trouble";
import type { KubeClient, ListQuery } from "./client";
import { hasStatus } from "./errors";

/** All namespaces and all pods, unless narrowed. */
export type PodQuery = Pick<ListQuery, "namespace" | "labelSelector" | "fieldSelector">;

interface Event extends KubeObject {
  involvedObject: { uid?: string };
  message?: string;
  lastTimestamp?: string | null;
  eventTime?: string | null;
}

/** The newest warning about each object, by its uid. None for a user who may not read events. */
export async function latestWarnings(
  client: KubeClient,
  namespace?: string,
): Promise<Map<string | undefined, string>> {
  const query = { apiVersion: "v1", kind: "Event", namespace, fieldSelector: "type=Warning" };
  const events = await client.list<Event>(query).catch((error: unknown) => {
    if (hasStatus(error, 403)) return [];
    throw error;
  });
  const time = (event: Event): string => event.lastTimestamp ?? event.eventTime ?? "";
  events.sort((a, b) => time(a).localeCompare(time(b)));
  return new Map(
    events.map((e) => [e.involvedObject.uid, (e.message ?? "").replace(/\s+/g, " ").trim()]),
  );
}

/** One line for each pod that is not ready, which names it and says why. */
export async function explainPods(client: KubeClient, query: PodQuery = {}): Promise<string[]> {
  const troubled: { name: string; uid?: string; trouble: string }[] = [];
  for await (const { items } of client.pages<PodReport>({
    ...POD,
    ...query,
  })) {
    for (const pod of items) {
      const trouble = troubleOf(pod);
      if (trouble) troubled.push({ name: qualifiedName(pod), uid: pod.metadata.uid, trouble });
    }
  }
  if (troubled.length === 0) return [];
  // A missing volume or a failing probe shows only in events.
  const warnings = await latestWarnings(client, query.namespace);
  return troubled.map(({ name, uid, trouble }) => {
    const warning = warnings.get(uid);
    const more = warning && !trouble.includes(warning) ? ` (last warning: ${warning})` : "";
    return `Pod ${name}: ${trouble}${more}`;
  });
}
