import { createHash } from "node:crypto";

/** Random choices that depend on the seed alone, so that one chart of a run can be replayed by itself. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number): number {
    const digest = createHash("sha256").update(`${this.seed}/${this.throws++}`).digest();
    return digest.readUInt32BE() % limit;
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }
}
