import { formatDuration } from "../../model/duration";
import { say } from "../say";

const HEARTBEAT_MS = 60_000;

export function roughly(seconds: number): string {
  return seconds < 60 ? "under a minute" : `about ${Math.round(seconds / 60)} min`;
}

/** Runs a slow step, saying what it is, how long it may take, and each minute that it is still at work. */
export async function withProgress<T>(
  step: string,
  estimateSeconds: number,
  work: () => Promise<T>,
): Promise<T> {
  const began = Date.now();
  const elapsed = (): string => formatDuration(Math.round((Date.now() - began) / 1000) * 1000);
  say(`${step} (once; ${roughly(estimateSeconds)})`);
  const heartbeat = setInterval(() => {
    say(`${step}: ${elapsed()} so far`);
  }, HEARTBEAT_MS);
  try {
    const result = await work();
    say(`${step}: done in ${elapsed()}`);
    return result;
  } finally {
    clearInterval(heartbeat);
  }
}
