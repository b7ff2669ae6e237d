import { ScalebedError } from "../../lib/model/errors";

/** Nothing that must be saved is under way, so the process may end at once. */
export class InterruptedError extends ScalebedError {
  constructor() {
    super("Interrupted.");
  }
}

/** Stops waiting for work that is safe to abandon, such as a build of many minutes. */
export function unlessInterrupted<T>(
  work: Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(new InterruptedError()), { once: true });
    work.then(resolve, reject);
  });
}

/** Ctrl-C in a terminal reaches Pulumi directly, and a second SIGINT would end it with no saving. */
export function forwarded(signal: AbortSignal | undefined, finished: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const forward = (): void => {
    const isFromTerminal =
      signal?.reason === "SIGINT" && (process.stdin.isTTY || process.stderr.isTTY);
    if (!isFromTerminal) controller.abort();
  };
  signal?.addEventListener("abort", forward, { signal: finished });
  return controller.signal;
}

export interface EngineOptions {
  /** Clears a lock that was taken on another machine. */
  unlock?: boolean;
  /** Stops after the steps that are under way. */
  signal?: AbortSignal;
  /** Gets each line of progress. Default: stderr. */
  onProgress?: (line: string) => void;
}
