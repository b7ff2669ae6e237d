import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import type { KubeClient } from "../../lib/kube/client";
import { hasStatus } from "../../lib/kube/errors";
import { Mirror } from "../../lib/kube/watch";
import type { KubeObject, Manifest } from "../../lib/model/kube-object";
import type { Lens } from "../model/analysis";
import { History } from "../model/history";
import type { Masker } from "../model/masker";
import { learnSecret, scrubbed } from "../model/scrub";
import { Gaps, reasonOf, until } from "./gaps";
import { LastLogs } from "./last-logs";
import { MetricSampler } from "./metric-sampler";
import { customSourcesOf, INSTALLED_CRDS, sourcesOf, type Scope, type Source } from "./scope";

/** How soon a deletion is noticed. */
const SWEEP_MS = 100;

/** How often to see whether a metric is due. */
const SAMPLE_MS = 250;

/** How often to look for a kind that is not served: a suite may install its CRD. */
const RETRY_MS = 10_000;

/** A watch that is back sooner has missed nothing worth a word. */
const BLIP_MS = 2000;

const where = ({ query }: Source): string => (query.namespace ? ` in ${query.namespace}` : "");

/** Reads one cluster into a history. It changes nothing there, and a failure only leaves a gap. */
export class Observer {
  readonly history: History;
  /** The objects of the kinds that Scalebed's charts and manifests define. */
  readonly custom = new History([]);
  readonly gaps = new Gaps();
  readonly lastLogs: LastLogs;
  private readonly sampler: MetricSampler;
  private readonly sources: Source[];
  /** The last list's objects, by uid. */
  private readonly listed = new Map<string | undefined, KubeObject>();
  private readonly sweeps = new Set<() => void>();
  private readonly watching = new AbortController();

  constructor(
    readonly client: KubeClient,
    readonly scope: Scope,
    readonly lenses: readonly Lens[],
    private readonly masker: Masker,
  ) {
    this.history = new History(lenses);
    this.lastLogs = new LastLogs(client, this.history, this.gaps);
    this.sampler = new MetricSampler(client, this.history, this.gaps);
    this.sources = sourcesOf(scope, lenses);
    setMaxListeners(0, this.watching.signal);
  }

  /** Returns once each kind is watched, or has failed to be. Only `stop` ends the watches. */
  async watch(): Promise<void> {
    const { signal } = this.watching;
    const timers = [
      setInterval(() => this.sweep(), SWEEP_MS),
      setInterval(() => void this.sampler.sample(signal), SAMPLE_MS),
    ];
    signal.addEventListener("abort", () => timers.forEach(clearInterval));
    const follow = (sources: Source[]): Promise<unknown> =>
      Promise.all(sources.filter((each) => each.followed).map((each) => this.follow(each)));
    await Promise.all([follow(this.sources), this.addCustomSources(signal).then(follow)]);
  }

  stop(): void {
    this.sweep();
    this.watching.abort();
  }

  /** Lists everything as it is now. */
  async list(at: number, signal: AbortSignal): Promise<void> {
    const read = async (source: Source): Promise<void> => {
      try {
        for (const raw of await until(signal, () => this.client.list(source.query))) {
          const object = this.admit(raw, source);
          if (object && source.followed) this.historyOf(source).recall(object, at);
          if (object && object.kind !== "Event" && !source.isCustom)
            this.listed.set(object.metadata.uid, object);
        }
      } catch (error) {
        const why = reasonOf(error);
        if (source.query.kind !== "Secret")
          this.gaps.add(`Objects${where(source)} of kind`, source.query.kind, why);
        else this.gaps.add("The values to mask in logs, from", `Secrets${where(source)}`, why);
      }
    };
    await this.addCustomSources(signal);
    await pMap(this.sources, read, { concurrency: 8 });
    await this.sampler.sample(signal, at);
  }

  /** The objects that exist, as they were last seen. */
  objects(): KubeObject[] {
    const seen = this.history.all().flatMap(({ object, gone }) => (gone ? [] : [object]));
    return [...this.listed.values(), ...seen.filter((o) => !this.listed.has(o.metadata.uid))];
  }

  /** Returns those that are new. */
  private async addCustomSources(signal: AbortSignal): Promise<Source[]> {
    try {
      const crds = await until(signal, () => this.client.list<Manifest>(INSTALLED_CRDS));
      const found = customSourcesOf(crds, this.scope, this.sources);
      this.sources.push(...found);
      return found;
    } catch (error) {
      this.gaps.add("The custom resources of", "the stack's charts", reasonOf(error));
      return [];
    }
  }

  private historyOf({ isCustom }: Source): History {
    return isCustom ? this.custom : this.history;
  }

  /** The one way in. A Secret goes no further, and other objects lose what may be secret. */
  private admit(object: KubeObject, { names }: Source): KubeObject | undefined {
    if (object.kind === "Secret") learnSecret(object, this.masker);
    else if (names?.test(object.metadata.name) !== false) return scrubbed(object, this.masker);
    return undefined;
  }

  private sweep(): void {
    for (const sweep of this.sweeps) sweep();
    this.sweeps.clear();
  }

  private async follow(source: Source): Promise<void> {
    const { signal } = this.watching;
    try {
      await this.mirror(source);
    } catch (error) {
      if (!hasStatus(error, 404)) this.missed(source, error);
      if (hasStatus(error, 401, 403)) return;
      sleep(RETRY_MS, undefined, { signal }).then(
        () => this.follow(source),
        () => undefined,
      );
    }
  }

  private async mirror(source: Source): Promise<void> {
    const refused = new AbortController();
    const signal = AbortSignal.any([this.watching.signal, refused.signal]);
    const started: { mirror?: Mirror<KubeObject, string> } = {};
    const history = this.historyOf(source);
    const present = new Set<string>();
    const sweep = (): void => {
      if (!started.mirror?.inStep) return;
      const live = new Set(started.mirror.values());
      for (const uid of present) {
        if (!live.has(uid) && present.delete(uid)) history.remove(uid, Date.now());
      }
    };
    started.mirror = await Mirror.start(this.client, source.query, {
      signal,
      keep: (raw) => {
        const { uid = "" } = raw.metadata;
        const object = signal.aborted ? undefined : this.admit(raw, source);
        const isNews = started.mirror?.inStep === true;
        if (object) history[isNews ? "witness" : "recall"](object, Date.now());
        if (object && !source.isCustom) this.lastLogs.notice(object, isNews);
        present.add(uid);
        return uid;
      },
      onChange: () => this.sweeps.add(sweep),
      onError: (error) => {
        if (hasStatus(error, 403)) {
          this.missed(source, error);
          refused.abort();
        }
        setTimeout(() => {
          if (!signal.aborted && !started.mirror?.inStep) this.missed(source, error);
        }, BLIP_MS).unref();
      },
    });
  }

  private missed(source: Source, error: unknown): void {
    const sort = `Changes during the run to objects${where(source)} of kind`;
    this.gaps.add(sort, source.query.kind, reasonOf(error));
  }
}
