import { isDeepStrictEqual } from "node:util";
import type { KubeObject } from "../../lib/model/kube-object";
import { troubleOf } from "../../lib/model/pod-trouble";
import { sightingOf, type Sighting } from "./events";
import { metricsOf, Samples } from "./metrics";
import type { Reading, Trigger } from "./reading";
import { HPA_KIND, pastOf, stateOf, type Change, type State } from "./states";
import { subjectOf, type Subject } from "./subjects";

/** Past this many, the oldest event makes room for the newest. */
const MOST_EVENTS = 50_000;

/** One object, from when it was first seen. */
export interface Life {
  /** As it last was before its deletion began, which wipes out the status that explains it. */
  object: KubeObject;
  changes: Change[];
  /** When its deletion began. */
  deletedAt?: number;
  gone?: boolean;
  /** An HPA's metrics: as its status gave them, and as the metrics API did when we asked. */
  metrics?: { reported: Samples; asked: Samples };
}

/** What became of a cluster's objects. Suites clean up before they fail, so deleted ones stay in it. */
export class History {
  private readonly lives = new Map<string, Life>();
  private readonly sightings = new Map<string, Sighting>();
  droppedEvents = 0;

  constructor(readonly readings: readonly Reading[]) {}

  stateOf(object: KubeObject): State {
    return this.readings.map((each) => each.stateOf?.(object)).find(Boolean) ?? stateOf(object);
  }

  subjectOf(object: KubeObject): Subject {
    return this.readings.map((each) => each.subjectOf?.(object)).find(Boolean) ?? subjectOf(object);
  }

  lifeOf(uid = ""): Life | undefined {
    return this.lives.get(uid);
  }

  /** The add-on's scaler that owns an HPA. */
  scalerOf({ metadata }: KubeObject): Life | undefined {
    return this.lifeOf(metadata.ownerReferences?.find(({ controller }) => controller)?.uid);
  }

  triggerOf(hpa: KubeObject, metric: string): Trigger | undefined {
    const scaler = this.scalerOf(hpa)?.object;
    return scaler && this.readings.map((each) => each.triggerOf?.(scaler, metric)).find(Boolean);
  }

  /** Takes an object as a watch has just shown it. */
  witness(object: KubeObject, at: number): void {
    if (object.kind === "Event") this.sight(object, at);
    else this.update(object, at, () => [{ at, state: this.stateOf(object) }]);
  }

  /** Takes an object from a list. One that is new to us brings the past that it can prove. */
  recall(object: KubeObject, at: number): void {
    if (object.kind === "Event") this.sight(object);
    else this.update(object, at, () => pastOf(object, this.stateOf(object), at));
  }

  remove(uid: string, at: number): void {
    const life = this.lives.get(uid);
    if (!life || life.gone) return;
    life.changes.push({ at, state: {} });
    life.deletedAt ??= at;
    life.gone = true;
    const { apiVersion, kind, metadata } = life.object;
    // A long run may go through very many pods, and those that were well explain nothing.
    if (kind === "Pod" && !troubleOf(life.object)) {
      const succeeded = { apiVersion, kind, metadata, status: { phase: "Succeeded" } };
      life.object = succeeded;
    }
  }

  of(...kinds: string[]): Life[] {
    return this.all().filter(({ object }) => kinds.includes(object.kind));
  }

  all(): Life[] {
    return [...this.lives.values()];
  }

  /** In the order of their first occurrence. */
  events(): Sighting[] {
    return [...this.sightings.values()].sort((a, b) => (a.times[0] ?? 0) - (b.times[0] ?? 0));
  }

  private update(object: KubeObject, at: number, beginning: () => Change[]): void {
    const { uid = "", deletionTimestamp } = object.metadata;
    const life: Life = this.lives.get(uid) ?? { object, changes: beginning() };
    this.lives.set(uid, life);
    if (life.gone) return;
    if (deletionTimestamp) life.deletedAt ??= at;
    else life.object = object;
    const state = this.stateOf(object);
    if (!isDeepStrictEqual(state, life.changes.at(-1)?.state)) life.changes.push({ at, state });
    if (object.kind !== HPA_KIND) return;
    life.metrics ??= { reported: new Samples(), asked: new Samples() };
    for (const { name, current } of metricsOf(object)) life.metrics.reported.add(name, at, current);
  }

  private sight(event: KubeObject, at?: number): void {
    const { uid = "" } = event.metadata;
    const addons = this.readings.flatMap(({ name, marks }) => (marks ? name : []));
    this.sightings.set(uid, sightingOf(event, addons, this.sightings.get(uid), at));
    if (this.sightings.size <= MOST_EVENTS) return;
    const [oldest = ""] = this.sightings.keys();
    this.sightings.delete(oldest);
    this.droppedEvents++;
  }
}
