import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import { Mirror } from "../../../lib/kube/watch";
import { messageOf } from "../../../lib/model/errors";
import { SERVICE } from "../../../lib/model/kinds";
import type { ConditionedObject } from "../../../lib/model/kube-object";
import { shortHash } from "../../../lib/model/names";
import { POD } from "../../../lib/model/pod";
import { MALFORMED_REASON, POD_SETTINGS } from "../../core/model/pod-behaviour";
import { malformedSeries, SERIES_ANNOTATION, seriesOf } from "../model/series";

function log(error: unknown): void {
  if (!hasStatus(error, 409)) console.error(messageOf(error));
}

/** kwok does this for pods. The event's name comes from the text, so each text gives one event. */
async function reportIfMalformed(client: KubeClient, service: ConditionedObject): Promise<void> {
  const text = malformedSeries(service);
  if (text === undefined) return;
  const { name, namespace, uid = name } = service.metadata;
  const time = new Date().toISOString();
  await client.create({
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `${uid}.${shortHash([text])}`, namespace },
    involvedObject: { ...SERVICE, name, namespace, uid },
    type: "Warning",
    reason: MALFORMED_REASON,
    message: `${SERIES_ANNOTATION} is ignored: got ${JSON.stringify(text.slice(0, 80))}, but it must be ${POD_SETTINGS.metrics.allowed}.`,
    source: { component: "scalebed" },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  });
}

/** Follows the pods and Services, and returns a function that gives all their series as they are now. */
export async function followSeries(client: KubeClient): Promise<() => string> {
  const options = { signal: new AbortController().signal, onError: log };
  const ofService = (service: ConditionedObject): string => {
    reportIfMalformed(client, service).catch(log);
    return seriesOf(service);
  };
  const mirrors = await Promise.all([
    Mirror.start(client, POD, { ...options, keep: seriesOf }),
    Mirror.start(client, SERVICE, { ...options, keep: ofService }),
  ]);
  return () => mirrors.flatMap((mirror) => mirror.values()).join("");
}
