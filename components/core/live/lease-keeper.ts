import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../../lib/kube/client";
import { messageOf, ScalebedError } from "../../../lib/model/errors";
import type { Owner } from "../model/marks";
import {
  deadOrigins,
  holderOf,
  isRenewed,
  predecessorsOf,
  runLease,
  type Fate,
  type Holder,
  type RunLease,
} from "../model/run-lease";
import { deleteLease, readLease, serverTime, writeLease } from "./run-lease";

/** A starved holder may miss nine renewals in a row. */
const TIMING = { seconds: 40, renewEveryMs: 4000 };
const MOST_ATTEMPTS = 10;

export class LeaseHeldError extends ScalebedError {
  constructor(readonly holder: Holder) {
    super(`"scalebed ${holder.action}" (pid ${holder.pid} on ${holder.host}) holds it`);
  }
}

export interface Candidacy {
  owner: Owner;
  holder: Holder;
  fateOf(other: Holder): Fate;
  /** Takes a lease only where a dead holder left one. */
  onlyTakeOver?: boolean;
  /** Told once, before the wait that shows whether an unknown holder is alive. */
  onWait?(other: Holder): void;
  signal?: AbortSignal;
  timing?: typeof TIMING;
}

/** Returns when the lease has changed hands or lapsed. A renewal proves its holder alive. */
async function outwait(client: KubeClient, seen: RunLease, candidacy: Candidacy): Promise<void> {
  const { owner, signal } = candidacy;
  // A server's clock that was set back must not keep a dead holder's lease alive.
  const latest = performance.now() + (seen.spec.leaseDurationSeconds ?? 0) * 1000;
  while (isRenewed(seen, await serverTime(client)) && performance.now() < latest) {
    await sleep(500, undefined, { signal });
    const lease = await readLease(client, owner);
    const holder = lease && holderOf(lease);
    if (!holder || holder.id !== seen.spec.holderIdentity) return;
    if (lease.spec.renewTime !== seen.spec.renewTime) throw new LeaseHeldError(holder);
  }
}

/** Holds one stack's lease, and renews it until `release`. */
export class LeaseKeeper {
  /** Called once, when another command turns out to have taken the stack. */
  onLost?: () => void;
  /** Called when renewals have failed for so long that the lease lapses. */
  onLapse?: (reason: string) => void;
  private isLost = false;
  private readonly since: number;
  private readonly timing: typeof TIMING;
  private readonly stopped = new AbortController();
  /** One request at a time, or a renewal could bring back a lease that was just released. */
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly client: KubeClient,
    private readonly candidacy: Candidacy,
    private readonly abandoned: readonly string[],
    private renewed: number,
  ) {
    this.since = renewed;
    this.timing = candidacy.timing ?? TIMING;
  }

  /** Undefined when there is no lease to take. Throws `LeaseHeldError` while another holder lives. */
  static async take(client: KubeClient, candidacy: Candidacy): Promise<LeaseKeeper | undefined> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const lease = await readLease(client, candidacy.owner);
      if (!lease && candidacy.onlyTakeOver) return undefined;
      // An earlier write of ours may have arrived although its answer did not.
      const isAnothers = lease?.spec.holderIdentity !== candidacy.holder.id;
      const other = lease && isAnothers ? holderOf(lease) : undefined;
      const fate = other && candidacy.fateOf(other);
      if (fate === "ours") return undefined;
      if (other && fate === "alive") throw new LeaseHeldError(other);
      if (lease && other && fate === "unknown" && isRenewed(lease, await serverTime(client))) {
        candidacy.onWait?.(other);
        await outwait(client, lease, candidacy);
      }
      const abandoned = lease ? deadOrigins(lease, isAnothers) : [];
      const keeper = new LeaseKeeper(client, candidacy, abandoned, await serverTime(client));
      // The write succeeds only if the lease is still the one that was judged dead.
      if (await keeper.write(keeper.since, lease)) {
        void keeper.keepRenewing();
        return keeper;
      }
    }
    throw new ScalebedError("The stack's lease changed every time that it was about to be taken.");
  }

  /** Renews the lease now, and says whether it is still ours. Throws when the cluster cannot tell. */
  renew(): Promise<boolean> {
    return this.inTurn(async () => {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (this.isLost || this.stopped.signal.aborted) break;
        const lease = await readLease(this.client, this.candidacy.owner);
        const now = await serverTime(this.client);
        // One that went before it could lapse was deleted by hand. Later, a successor may have come and gone.
        if (lease ? !this.isOurs(lease) : now > this.renewed + this.timing.seconds * 1000) {
          this.isLost = true;
          this.onLost?.();
        } else if (await this.write(now, lease)) break;
      }
      return !this.isLost;
    });
  }

  /**
   * Deletes the lease, or leaves it with no holder while dead origins may have objects left.
   *
   * @param isSettled Whether what a dead origin left has now been adopted or removed.
   */
  release(isSettled: (origin: string) => boolean): Promise<void> {
    this.stopped.abort();
    const { client, candidacy } = this;
    return this.inTurn(async () => {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const lease = await readLease(client, candidacy.owner);
        if (!lease || !this.isOurs(lease)) return;
        const abandoned = predecessorsOf(lease).filter((origin) => !isSettled(origin));
        const vacant = runLease(candidacy.owner, { abandoned }, lease.metadata.resourceVersion);
        if (await (abandoned.length > 0 ? writeLease(client, vacant) : deleteLease(client, lease)))
          return;
      }
    });
  }

  private isOurs({ spec }: RunLease): boolean {
    return spec.holderIdentity === this.candidacy.holder.id;
  }

  private async write(renewed: number, over: RunLease | undefined): Promise<boolean> {
    const { owner, holder } = this.candidacy;
    const held = { holder, seconds: this.timing.seconds, since: this.since, renewed };
    const content = { abandoned: this.abandoned, held };
    const done = await writeLease(
      this.client,
      runLease(owner, content, over?.metadata.resourceVersion),
    );
    if (done) this.renewed = renewed;
    return done;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async keepRenewing(): Promise<void> {
    const { seconds, renewEveryMs } = this.timing;
    let lapsesAt = performance.now() + seconds * 1000;
    while (!this.isLost && !this.stopped.signal.aborted) {
      await sleep(renewEveryMs, undefined, { ref: false });
      try {
        await this.renew();
        lapsesAt = performance.now() + seconds * 1000;
      } catch (error) {
        if (performance.now() < lapsesAt) continue;
        lapsesAt = Infinity;
        this.onLapse?.(messageOf(error));
      }
    }
  }
}
