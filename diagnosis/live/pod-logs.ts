import { text as textOf } from "node:stream/consumers";
import pMap from "p-map";
import { qualifiedName } from "../../lib/model/kube-object";
import { troubleOf, type PodReport } from "../../lib/model/pod-trouble";
import type { Lens } from "../model/analysis";
import { withoutOthers } from "../model/scrub";
import { fileOf, isFakeNode, logsOf, openLog, type Log } from "./container-logs";
import { reasonOf } from "./gaps";
import type { Observer } from "./observer";
import type { Scope } from "./scope";

const MOST_LOGS = 300;
const MOST_BYTES = 4 * 1024 * 1024;

/** Pods in trouble come first, and the platform's own come last. */
function rank(pod: PodReport, lenses: readonly Lens[]): number {
  if (troubleOf(pod)) return 0;
  if (
    [/autoscaler/, ...lenses.map(({ names }) => names)].some((each) => each.test(pod.metadata.name))
  )
    return 1;
  return /^(kube|openshift)-/.test(pod.metadata.namespace ?? "") ? 3 : 2;
}

function wantedLogs(observer: Observer): Log[] {
  const { lenses, lastLogs } = observer;
  const objects = observer.objects();
  const fakeNodes = new Set<string | undefined>(
    objects.filter(isFakeNode).map(({ metadata }) => metadata.name),
  );
  return objects
    .filter((object): object is PodReport => object.kind === "Pod")
    .filter((pod) => !fakeNodes.has(pod.spec?.nodeName) && !lastLogs.covers(pod))
    .sort((a, b) => rank(a, lenses) - rank(b, lenses))
    .flatMap(logsOf);
}

/** Takes a log that is not yet masked, with the path for its file. */
type SaveLog = (file: string, log: string) => Promise<void>;

function inScope(text: string, { pod }: Log, { namespaces }: Scope): string {
  const { namespace = "" } = pod.metadata;
  if (!namespaces || namespaces.includes(namespace)) return text;
  return withoutOthers(text, [...namespaces, namespace]);
}

/** Hands `save` the end of each container's log. */
export async function readPodLogs(
  observer: Observer,
  save: SaveLog,
  signal: AbortSignal,
): Promise<void> {
  const { client, gaps, scope } = observer;
  const logs = wantedLogs(observer);
  const miss = ({ pod }: Log, why: string): void => gaps.add("Logs of", qualifiedName(pod), why);
  for (const log of logs.slice(MOST_LOGS)) miss(log, `Only ${MOST_LOGS} logs are read.`);

  const options = { query: { limitBytes: String(MOST_BYTES) }, signal, timeoutMs: 15_000 };
  const read = async (log: Log): Promise<void> => {
    let text = await openLog(client, log, options)
      .then(textOf)
      .catch((error: unknown) => {
        miss(log, reasonOf(signal.aborted ? signal.reason : error));
      });
    if (text === undefined) return;
    if (Buffer.byteLength(text) >= MOST_BYTES) {
      // A line that was cut short may end in half a secret, which the masker would not know.
      text = text.slice(0, text.lastIndexOf("\n") + 1);
      miss(log, "They are cut short at 4 MiB.");
    }
    await save(`${qualifiedName(log.pod)}/${fileOf(log)}`, inScope(text, log, scope));
  };
  await pMap(logs.slice(0, MOST_LOGS), read, { concurrency: 8 });
}

/** Hands `save` the logs of the pods that were deleted during the recording. It asks nothing new. */
export async function saveLastLogs(
  { lastLogs, scope }: Observer,
  save: SaveLog,
  signal: AbortSignal,
): Promise<void> {
  const byName = Map.groupBy(await lastLogs.finish(signal), ({ pod }) => qualifiedName(pod));
  for (const [name, logs] of byName) {
    // A StatefulSet gives the next pod the same name.
    const uids = [...new Set(logs.map(({ pod }) => pod.metadata.uid))];
    for (const log of logs) {
      const number = uids.indexOf(log.pod.metadata.uid) + 1;
      const folder = number === 1 ? name : `${name}_${number}`;
      await save(`${folder}/${fileOf(log)}`, inScope(log.text, log, scope));
    }
  }
}
