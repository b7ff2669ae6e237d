import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../../lib/kube/client";
import { messageOf } from "../../../lib/model/errors";
import type { Pool } from "../../core/model/cluster-profile";
import * as events from "../model/scaling/events";
import { Planner, type Plan, type PoolPlan } from "../model/scaling/planner";
import { nodeGroups, type NodeGroup, type Snapshot } from "../model/scaling/snapshot";
import { statusOf } from "../model/scaling/status";
import type { TrackedNode } from "../model/scaling/tracked";
import { watchCluster, type ClusterView } from "./cluster-view";
import { EventRecorder } from "./event-recorder";
import { Fleet } from "./fleet";
import type { NodeBackend } from "./node-backend";
import { StatusPublisher } from "./status-publisher";

/** Wakes one sleeper early. A ring while it is awake cuts its next sleep short, so none is lost. */
class Alarm {
  private rung = false;
  private wake?: () => void;

  ring(): void {
    this.rung = true;
    this.wake?.();
  }

  async wait(atMostMs: number): Promise<void> {
    if (!this.rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, atMostMs);
      });
      clearTimeout(timer);
    }
    this.rung = false;
    this.wake = undefined;
  }
}

/** Lets the pods of one scale-up arrive, so that they are planned together. */
const GATHER_MS = 25;
/** How often a quiet cluster is looked at, for what only time brings about. */
const TICK_MS = 500;
/** A pass is followed by a rest this many times as long, which bounds planning's share of a CPU. */
const REST_FACTOR = 20;

export interface EmulatorOptions {
  client: KubeClient;
  backend: NodeBackend;
  pools: readonly Pool[];
  scaleDownAfterMs: number;
  /** Stops the emulator. */
  signal: AbortSignal;
  log: (line: string) => void;
}

/** Plays the cluster autoscaler: watches the cluster, asks the planner, and carries out its plan. */
export class Emulator {
  private readonly planner: Planner;
  private readonly fleet: Fleet;
  private readonly recorder: EventRecorder;
  private readonly publisher: StatusPublisher;
  /** What each pod was last told of why no pool grows for it, by its uid. */
  private told = new Map<string, string>();

  private constructor(
    private readonly options: EmulatorOptions,
    private readonly groups: readonly NodeGroup[],
    private readonly view: ClusterView,
    private readonly alarm: Alarm,
  ) {
    const { client, backend, scaleDownAfterMs, signal } = options;
    this.planner = new Planner(groups, scaleDownAfterMs);
    this.fleet = new Fleet(client, backend, view);
    this.recorder = new EventRecorder(client, signal, (error) => options.log(messageOf(error)));
    this.publisher = new StatusPublisher(client);
  }

  /** Returns once the emulator sees the cluster. Nothing changes until `run`. */
  static async connect(options: EmulatorOptions): Promise<Emulator> {
    const { client, backend, pools, signal, log } = options;
    const alarm = new Alarm();
    const templates = await Promise.all(
      pools.map(async (pool) => ({ pool, template: await backend.template(pool) })),
    );
    const view = await watchCluster(client, backend, {
      signal,
      onChange: () => alarm.ring(),
      onError: (error) => log(`A watch broke, and will start again: ${messageOf(error)}`),
    });
    return new Emulator(options, nodeGroups(templates), view, alarm);
  }

  async run(): Promise<void> {
    const { nodes, pods, daemonSets, volumes } = this.view;
    while (!this.options.signal.aborted) {
      const started = performance.now();
      if (nodes.inStep && pods.inStep && daemonSets.inStep && volumes?.inStep !== false)
        this.pass(started);
      else this.planner.pause();
      const restMs = Math.min((performance.now() - started) * REST_FACTOR, 2 * TICK_MS);
      await Promise.all([sleep(restMs), this.alarm.wait(TICK_MS)]);
      await sleep(GATHER_MS);
    }
  }

  private pass(now: number): void {
    this.tidy(this.fleet.snapshot());
    const snapshot = this.fleet.snapshot();
    const plan = this.planner.plan(snapshot, now);
    for (const pool of plan.pools) if (pool.to > pool.from) this.grow(pool);
    this.shrink(plan.pools.flatMap(({ retire }) => retire));
    this.explain(plan);
    this.inBackground(this.publisher.offer(statusOf(snapshot, plan.pools), now));
  }

  /** Clears up after a join or a removal that was cut short. */
  private tidy({ nodes, joining, leaving }: Snapshot): void {
    const isCurrent = ({ pool, revision }: TrackedNode): boolean =>
      this.groups.some((group) => group.pool.name === pool && group.revision === revision);
    const idle = nodes.filter(
      ({ name, owned }) => owned && !joining.has(name) && !leaving.has(name),
    );
    const work = [
      ...this.fleet.discard(idle.filter((node) => !isCurrent(node))),
      ...this.fleet.reopen(idle.filter(isCurrent)),
    ];
    for (const task of work) this.inBackground(task);
  }

  private grow(plan: PoolPlan): void {
    const { pool } = plan.group;
    const { backoffs } = this.planner;
    for (const joined of this.fleet.join(
      Array.from({ length: plan.to - plan.from }, (_, index) => ({
        pool,
        name: plan.named[index],
      })),
    )) {
      joined.then(
        () => backoffs.succeed(pool.name, performance.now()),
        (error: unknown) => {
          backoffs.fail(pool.name, messageOf(error), performance.now());
          this.announce(events.failedToScaleUpGroup(pool.name, messageOf(error)));
        },
      );
    }
    this.announce(events.scaledUpGroup(plan));
    for (const pod of plan.pods) this.recorder.record(events.triggeredScaleUp(pod, plan));
  }

  private shrink(nodes: readonly TrackedNode[]): void {
    for (const [node, retired] of this.fleet.retire(nodes)) {
      retired.then(
        (gone) => {
          if (gone) this.announce(events.scaleDownEmpty(node));
        },
        (error: unknown) => this.announce(events.scaleDownFailed(node, messageOf(error))),
      );
    }
  }

  private explain({ unhelped }: Plan): void {
    const told = new Map<string, string>();
    for (const [pod, reasons] of unhelped) {
      if (this.told.get(pod.uid) !== reasons)
        this.recorder.record(events.notTriggerScaleUp(pod, reasons));
      told.set(pod.uid, reasons);
    }
    this.told = told;
  }

  private announce(event: events.ScalingEvent): void {
    this.options.log(event.message);
    this.recorder.record(event);
  }

  /** Whatever fails here is tried again by a later pass. */
  private inBackground(task: Promise<void>): void {
    task.catch((error: unknown) => this.options.log(messageOf(error)));
  }
}
