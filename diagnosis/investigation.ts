import path from "node:path";
import type { PoolSummary } from "../components/core/model/cluster-profile";
import { lastLines } from "../lib/host/daemons";
import { KubeClient } from "../lib/kube/client";
import { messageOf } from "../lib/model/errors";
import { groupKind } from "../lib/model/kinds";
import type { KubeObject } from "../lib/model/kube-object";
import { writeDocuments } from "../lib/model/kubernetes-yaml";
import { Observer } from "./live/observer";
import { readPodLogs, saveLastLogs } from "./live/pod-logs";
import type { Scope } from "./live/scope";
import { serviceFindings, unreachable } from "./live/services";
import { analyse, type Lens } from "./model/analysis";
import { History } from "./model/history";
import type { Masker } from "./model/masker";
import type { ClusterTimeline, Finding, Gap, Span } from "./model/report";
import { withoutOthers } from "./model/scrub";
import { eventsText, pendingText } from "./model/text";
import { processLogs, type ProcessLog } from "./process-logs";

/** One of a stack's clusters. */
export interface Site {
  /** `cluster`, or `worker-<name>`. */
  name: string;
  /** Its text. There is none when the cluster never came up. */
  kubeconfig?: string;
  scope: Scope;
  pools: Record<string, PoolSummary>;
  /** The folders of its processes on this machine, and which of those are ours to read. */
  processes: { folder: string; names?: RegExp }[];
}

/** Writes a file of the diagnosis. The text is masked already. */
export type Save = (file: string, text: string) => Promise<void>;

/** Our own words, which a Secret's value may happen to equal. */
export const UNMASKED_KEYS = ["code", "severity", "kind", "apiVersion"];

function deathOf({ name, log }: ProcessLog): Finding {
  const says = lastLines(log, 1);
  return {
    code: "process-dead",
    severity: "problem",
    title: `The process ${name} has died`,
    evidence: says ? [{ source: "Its last line", says }] : [],
    advice: "Run scalebed up, which starts it again.",
    lanes: [],
  };
}

/** Gathers what there is to know of one cluster. Nothing is written until every secret is known. */
export class Investigation {
  readonly history: History;
  readonly observer?: Observer;
  private readonly findings: Finding[] = [];
  private readonly ownGaps: Gap[] = [];
  private answers = false;

  constructor(
    readonly site: Site,
    private readonly lenses: readonly Lens[],
    private readonly masker: Masker,
  ) {
    if (site.kubeconfig !== undefined) {
      masker.learnWithin(site.kubeconfig);
      this.observer = new Observer(new KubeClient(site.kubeconfig), site.scope, lenses, masker);
    }
    this.history = this.observer?.history ?? new History(lenses);
  }

  /** Asks the cluster for everything but logs. With an aborted signal it asks nothing. */
  async look(at: number, signal: AbortSignal): Promise<void> {
    const { observer, site } = this;
    const what = "The cluster's present state, and its pods' logs";
    if (!observer || signal.aborted) {
      const why = observer ? messageOf(signal.reason) : "The stack has no kubeconfig for it.";
      this.ownGaps.push({ what, why });
      return;
    }
    const silence = await unreachable(observer, signal);
    if (silence) {
      this.findings.push(silence);
      this.ownGaps.push({ what, why: `${silence.title}.` });
      return;
    }
    this.answers = true;
    const [found] = await Promise.all([
      serviceFindings(observer, site.pools, signal),
      observer.list(at, signal),
    ]);
    this.findings.push(...found);
  }

  /** Writes the cluster's files. What it returns is not yet masked. */
  async report(
    span: Span,
    save: Save,
    signal: AbortSignal,
  ): Promise<{ timeline: ClusterTimeline; findings: Finding[]; gaps: Gap[] }> {
    const { observer, masker, history, site } = this;
    const saveText: Save = (file, text) => save(file, masker.mask(text));
    const { findings, ...timeline } = analyse(history, site.pools, span, this.lenses);
    const saveIn =
      (folder: string): Save =>
      (file, log) =>
        saveText(`logs/${folder}/${masker.maskDeclared(file)}`, log);
    if (observer) await saveLastLogs(observer, saveIn("deleted-pods"), signal);
    if (observer && this.answers) await readPodLogs(observer, saveIn("pods"), signal);
    await this.saveProcessLogs(saveText);
    if (this.answers || history.all().length > 0) {
      await save("events.txt", eventsText(masker.maskAll(history.events())));
      await save("pending-pods.txt", pendingText(masker.maskAll(timeline.pendingPods)));
    }
    // A pod that was well when it went has nothing left but its name.
    const deleted = history.all().filter(({ gone, object }) => gone && "spec" in object);
    await this.saveObjects("objects", observer?.objects() ?? [], save);
    await this.saveObjects(
      "objects/deleted",
      deleted.map(({ object }) => object),
      save,
    );
    for (const [gone, lives] of Map.groupBy(observer?.custom.all() ?? [], (life) => life.gone)) {
      const objects = lives.map(({ object }) => object);
      await this.saveObjects(gone ? "objects/deleted" : "objects", objects, save, groupKind);
    }
    if (history.droppedEvents > 0)
      this.ownGaps.push({ what: `${history.droppedEvents} early events`, why: "Too many came." });
    return {
      timeline: { name: site.name, ...timeline },
      findings: [...this.findings, ...findings],
      gaps: [...this.ownGaps, ...(observer?.gaps.all() ?? [])],
    };
  }

  private async saveObjects(
    folder: string,
    objects: KubeObject[],
    save: Save,
    kindOf = ({ kind }: KubeObject): string => kind,
  ): Promise<void> {
    for (const [kind, all] of Map.groupBy(objects, kindOf)) {
      const masked = this.masker.maskObjects(all, UNMASKED_KEYS);
      await save(`${folder}/${this.masker.maskDeclared(kind)}.yaml`, writeDocuments(masked));
    }
  }

  private async saveProcessLogs(save: Save): Promise<void> {
    const { namespaces, addons = [] } = this.site.scope;
    const ours = namespaces && [...namespaces, ...addons.map(({ namespace }) => namespace)];
    for (const { folder, names } of this.site.processes) {
      const found = await processLogs(folder, names).catch((error: unknown) => {
        const what = `The logs of the processes of ${path.basename(folder)}`;
        this.ownGaps.push({ what, why: messageOf(error) });
        return [];
      });
      for (const each of found) {
        const log = ours ? withoutOthers(each.log, ours) : each.log;
        if (each.dead) this.findings.push(deathOf({ ...each, log }));
        await save(`logs/processes/${each.name}.log`, log);
      }
    }
  }
}
