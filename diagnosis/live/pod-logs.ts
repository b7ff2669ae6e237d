import pMap from "p-map";
import { qualifiedName, type KubeObject } from "../../lib/model/kube-object";
import { POD } from "../../lib/model/pod";
import { troubleOf, type PodReport } from "../../lib/model/pod-trouble";
import type { Lens } from "../model/analysis";
import { withoutOthers } from "../model/scrub";
import { reasonOf } from "./gaps";
import type { Observer } from "./observer";

const MOST_LOGS = 300;
const MOST_LINES = 5000;
const MOST_BYTES = 4 * 1024 * 1024;

/** kwok's nodes have no kubelet, and their pods execute nothing. */
const KWOK_ANNOTATION = "kwok.x-k8s.io/node";

interface Log {
  pod: PodReport;
  container: string;
  /** Of the run before the last restart. */
  previous: boolean;
}

function logsOf(pod: PodReport): Log[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].flatMap(({ name, state, lastState }) => [
    ...((state?.running ?? state?.terminated) ? [{ pod, container: name, previous: false }] : []),
    ...(lastState?.terminated ? [{ pod, container: name, previous: true }] : []),
  ]);
}

/** Pods in trouble come first, and the platform's own come last. */
function rank(pod: PodReport, lenses: readonly Lens[]): number {
  if (troubleOf(pod)) return 0;
  if (
    [/autoscaler/, ...lenses.map(({ names }) => names)].some((each) => each.test(pod.metadata.name))
  )
    return 1;
  return /^(kube|openshift)-/.test(pod.metadata.namespace ?? "") ? 3 : 2;
}

function wantedLogs(objects: readonly KubeObject[], lenses: readonly Lens[]): Log[] {
  const fakeNodes = new Set<string | undefined>(
    objects
      .filter(({ kind, metadata }) => kind === "Node" && metadata.annotations?.[KWOK_ANNOTATION])
      .map(({ metadata }) => metadata.name),
  );
  return objects
    .filter((object): object is PodReport => object.kind === "Pod")
    .filter((pod) => !fakeNodes.has(pod.spec?.nodeName))
    .sort((a, b) => rank(a, lenses) - rank(b, lenses))
    .flatMap(logsOf);
}

/** Hands `save` the end of each container's log, not yet masked, with the path for its file. */
export async function readPodLogs(
  observer: Observer,
  save: (file: string, log: string) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const { client, gaps, scope } = observer;
  const logs = wantedLogs(observer.objects(), observer.lenses);
  const miss = ({ pod }: Log, why: string): void => gaps.add("Logs of", qualifiedName(pod), why);
  for (const log of logs.slice(MOST_LOGS)) miss(log, `Only ${MOST_LOGS} logs are read.`);

  const fetch = async ({ pod, container, previous }: Log): Promise<string> => {
    const query = {
      container,
      previous: String(previous),
      timestamps: "true",
      tailLines: String(MOST_LINES),
      limitBytes: String(MOST_BYTES),
    };
    const path = `${await client.pathOf({ ...POD, ...pod.metadata })}/log`;
    return client.connection.text("GET", path, { query, signal, timeoutMs: 15_000 });
  };
  const read = async (log: Log): Promise<void> => {
    const { name, namespace = "" } = log.pod.metadata;
    let text = await fetch(log).catch((error: unknown) => {
      miss(log, reasonOf(signal.aborted ? signal.reason : error));
    });
    if (text === undefined) return;
    if (Buffer.byteLength(text) >= MOST_BYTES) {
      // A line that was cut short may end in half a secret, which the masker would not know.
      text = text.slice(0, text.lastIndexOf("\n") + 1);
      miss(log, "They are cut short at 4 MiB.");
    }
    const { namespaces } = scope;
    if (namespaces && !namespaces.includes(namespace))
      text = withoutOthers(text, [...namespaces, namespace]);
    await save(`${namespace}/${name}/${log.container}${log.previous ? ".previous" : ""}.log`, text);
  };
  await pMap(logs.slice(0, MOST_LOGS), read, { concurrency: 8 });
}
