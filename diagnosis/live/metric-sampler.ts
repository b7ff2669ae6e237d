import type { KubeClient } from "../../lib/kube/client";
import { hasStatus } from "../../lib/kube/errors";
import { qualifiedName } from "../../lib/model/kube-object";
import type { History, Life } from "../model/history";
import { metricsOf, numberOf, type HpaMetric } from "../model/metrics";
import { HPA_KIND } from "../model/states";
import { reasonOf, type Gaps } from "./gaps";

const EXTERNAL_METRICS = "/apis/external.metrics.k8s.io/v1beta1";
const MOST_AT_ONCE = 8;
const TIMEOUT_MS = 5000;

/** Each failure costs the scaler an event and a new connection, so it is not hurried. */
const AFTER_FAILURE_MS = 15_000;

interface Turn {
  dueAt: number;
  /** How many changes the scaler had been through. One more, such as waking up, makes it due at once. */
  changes?: number;
}

interface Question {
  hpa: Life;
  metric: HpaMetric;
  everyMs: number;
  turn: Turn;
}

/** Asks the external metrics API for the metrics of add-ons' triggers, as their HPAs would. */
export class MetricSampler {
  private readonly turns = new Map<string, Turn>();
  private asking = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly history: History,
    private readonly gaps: Gaps,
  ) {}

  /** Asks for some of those that are due, the longest overdue first. It never fails. */
  async sample(signal: AbortSignal, at?: number): Promise<void> {
    const due = this.questions()
      .filter(({ turn }) => turn.dueAt <= Date.now())
      .sort((a, b) => a.turn.dueAt - b.turn.dueAt)
      .slice(0, Math.max(0, MOST_AT_ONCE - this.asking));
    await Promise.all(due.map((question) => this.ask(question, signal, at)));
  }

  private questions(): Question[] {
    const hpas = this.history.of(HPA_KIND).filter(({ deletedAt }) => deletedAt === undefined);
    return hpas.flatMap((hpa) =>
      metricsOf(hpa.object).flatMap((metric) => {
        const scaler = this.history.scalerOf(hpa.object);
        const everyMs = this.history.triggerOf(hpa.object, metric.name)?.sampleEveryMs;
        if (metric.selector === undefined || !everyMs || scaler?.deletedAt) return [];
        const key = `${hpa.object.metadata.uid ?? ""}/${metric.name}`;
        const turn = this.turns.get(key) ?? { dueAt: 0 };
        this.turns.set(key, turn);
        const state = scaler?.changes.at(-1)?.state;
        if (turn.changes !== scaler?.changes.length && turn.dueAt < Infinity && !state?.trouble) {
          Object.assign(turn, { dueAt: 0, changes: scaler?.changes.length });
        }
        return { hpa, metric, everyMs, turn };
      }),
    );
  }

  private async ask(question: Question, signal: AbortSignal, at = Date.now()): Promise<void> {
    const { hpa, metric, everyMs, turn } = question;
    turn.dueAt = Infinity;
    this.asking++;
    try {
      hpa.metrics?.asked.add(metric.name, at, await this.valueOf(question, signal));
      turn.dueAt = Date.now() + everyMs;
    } catch (error) {
      if (signal.aborted) return;
      if (hasStatus(error, 403))
        this.gaps.add("The metrics of the HPA", qualifiedName(hpa.object), reasonOf(error));
      hpa.metrics?.asked.add(metric.name, at, null);
      turn.dueAt = Date.now() + AFTER_FAILURE_MS;
    } finally {
      this.asking--;
    }
  }

  private async valueOf({ hpa, metric }: Question, signal: AbortSignal): Promise<number | null> {
    const place = [hpa.object.metadata.namespace ?? "", metric.name].map(encodeURIComponent);
    const { items } = await this.client.connection.json<{ items: { value: string }[] }>(
      "GET",
      `${EXTERNAL_METRICS}/namespaces/${place.join("/")}`,
      { query: { labelSelector: metric.selector }, timeoutMs: TIMEOUT_MS, signal },
    );
    const values = items.flatMap(({ value }) => numberOf(value) ?? []);
    return values.length > 0 ? values.reduce((sum, value) => sum + value) : null;
  }
}
