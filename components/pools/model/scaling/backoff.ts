const FIRST_MS = 5000;
const LONGEST_MS = 300_000;

interface Failure {
  message: string;
  until: number;
  lengthMs: number;
}

/** Pools whose last node failed to join. Each further failure doubles the pause. */
export class Backoffs {
  private readonly failures = new Map<string, Failure>();

  fail(pool: string, message: string, now: number): void {
    const last = this.failures.get(pool);
    // Nodes that were ordered together and fail together are one failure.
    if (last && now < last.until) return;
    const lengthMs = last ? Math.min(last.lengthMs * 2, LONGEST_MS) : FIRST_MS;
    this.failures.set(pool, { message, lengthMs, until: now + lengthMs });
  }

  succeed(pool: string, now: number): void {
    if (this.reason(pool, now) === undefined) this.failures.delete(pool);
  }

  /** Why the pool may not grow now; undefined when it may. */
  reason(pool: string, now: number): string | undefined {
    const last = this.failures.get(pool);
    return last && now < last.until ? last.message : undefined;
  }
}
