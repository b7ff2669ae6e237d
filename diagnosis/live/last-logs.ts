import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../lib/kube/client";
import { hasStatus } from "../../lib/kube/errors";
import { qualifiedName, type KubeObject } from "../../lib/model/kube-object";
import { troubleOf, type PodReport } from "../../lib/model/pod-trouble";
import type { History } from "../model/history";
import { isFakeNode, logsOf, openLog, type Log } from "./container-logs";
import { reasonOf, type Gaps } from "./gaps";

const MOST_LOGS = 100;
const MOST_CHARACTERS = 512 * 1024;

/** Each log that is followed takes one of its node's few inotify instances. */
const MOST_FOLLOWED = 16;
const FOLLOW_MS = 120_000;

/** How long the end of a recording waits for logs that are on their way. */
const LAST_CALL_MS = 2000;

export interface KeptLog extends Log {
  /** Not yet masked. */
  text: string;
}

interface Entry extends KeptLog {
  isTroubled: boolean;
  reading: AbortController;
  done?: Promise<void>;
  failure?: string;
}

/** The end of a text, from the start of a line: half a secret would not be masked. */
function endOf(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const start = text.indexOf("\n", text.length - MOST_CHARACTERS);
  return start < 0 ? "" : text.slice(start + 1);
}

/**
 * Keeps the logs of pods that are about to go. It reads a pod's when its deletion begins, or when it
 * finishes, since the deletion of a finished pod leaves no time.
 */
export class LastLogs {
  private readonly entries: Entry[] = [];
  /** The pods that have been read, by uid, with the reason if a log of theirs is missing. */
  private readonly taken = new Map<string | undefined, string | undefined>();
  private readonly fakeNodes = new Set<string | undefined>();
  private followed = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly history: History,
    private readonly gaps: Gaps,
  ) {}

  /** @param isNews Whether a watch has just shown this change, and not a list. */
  notice(object: KubeObject, isNews: boolean): void {
    if (isFakeNode(object)) this.fakeNodes.add(object.metadata.name);
    if (object.kind !== "Pod" || !isNews) return;
    const pod: PodReport = object;
    const { uid, deletionTimestamp } = pod.metadata;
    const isEnding = deletionTimestamp ?? ["Succeeded", "Failed"].includes(pod.status?.phase ?? "");
    if (!isEnding || this.taken.has(uid) || this.fakeNodes.has(pod.spec?.nodeName)) return;
    const isTroubled = troubleOf(this.history.lifeOf(uid)?.object ?? pod) !== undefined;
    for (const log of logsOf(pod)) {
      this.taken.set(uid, undefined);
      const entry: Entry = { ...log, text: "", isTroubled, reading: new AbortController() };
      this.entries.push(entry);
      this.makeRoom();
      entry.done = this.read(entry);
    }
  }

  /** Whether the pod's deletion has begun, and its logs are here. */
  covers({ metadata: { uid } }: KubeObject): boolean {
    const own = this.entries.filter(({ pod }) => pod.metadata.uid === uid);
    return this.isDeleted(uid) && own.length > 0 && own.every(({ failure }) => !failure);
  }

  /** Ends the reading, and gives the logs of those pods that were deleted. */
  async finish(signal: AbortSignal): Promise<KeptLog[]> {
    const done = Promise.all(this.entries.flatMap((entry) => entry.done ?? []));
    const lastCall = sleep(LAST_CALL_MS, undefined, { signal, ref: false }).catch(() => undefined);
    await Promise.race([done, lastCall]);
    this.abandon();
    await done;
    for (const [uid, why] of this.taken) {
      const pod = this.history.lifeOf(uid);
      if (why && pod?.gone) this.gaps.add("Logs of deleted pods:", qualifiedName(pod.object), why);
    }
    return this.entries.filter(({ pod, text }) => text !== "" && this.isDeleted(pod.metadata.uid));
  }

  abandon(): void {
    for (const { reading } of this.entries) reading.abort();
  }

  private isDeleted(uid?: string): boolean {
    return this.history.lifeOf(uid)?.deletedAt !== undefined;
  }

  /** The oldest log of a pod that was well goes first. */
  private makeRoom(): void {
    if (this.entries.length <= MOST_LOGS) return;
    const oldest = this.entries.findIndex(({ isTroubled }) => !isTroubled);
    for (const { pod, reading } of this.entries.splice(Math.max(0, oldest), 1)) {
      reading.abort();
      this.taken.set(pod.metadata.uid, `Only ${MOST_LOGS} such logs are kept.`);
    }
  }

  /** A log is followed until its container ends, to have what it says as it shuts down. */
  private async read(entry: Entry): Promise<void> {
    const { signal } = entry.reading;
    const follow = !entry.previous && this.followed < MOST_FOLLOWED;
    if (follow) this.followed++;
    let line = "";
    try {
      const options = { query: { follow: String(follow) }, signal, timeoutMs: FOLLOW_MS };
      const response = await openLog(this.client, entry, options);
      for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
        const end = chunk.lastIndexOf("\n") + 1;
        if (end > 0) [entry.text, line] = [endOf(entry.text + line + chunk.slice(0, end)), ""];
        // A line that is too long is dropped whole when it ends.
        if (line.length <= MOST_CHARACTERS) line += chunk.slice(end);
      }
      entry.text = endOf(entry.text + line);
    } catch (error) {
      if (entry.text !== "" || !this.entries.includes(entry)) return;
      const isLate = signal.aborted || hasStatus(error, 404);
      entry.failure = isLate ? "The pod went before its log was read." : reasonOf(error);
      this.taken.set(entry.pod.metadata.uid, entry.failure);
    } finally {
      if (follow) this.followed--;
    }
  }
}
