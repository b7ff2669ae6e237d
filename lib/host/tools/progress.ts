import { formatDuration } from "../../model/duration";
import { say } from "../say";

const HEARTBEAT_MS = 60_000;
const CLEAR_LINE = "\x1b[K";

const since = (began: number): string =>
  formatDuration(Math.round((Date.now() - began) / 1000) * 1000);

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
  say(`${step} (once; ${roughly(estimateSeconds)})`);
  const heartbeat = setInterval(() => {
    say(`${step}: ${since(began)} so far`);
  }, HEARTBEAT_MS);
  try {
    const result = await work();
    say(`${step}: done in ${since(began)}`);
    return result;
  } finally {
    clearInterval(heartbeat);
  }
}

/** Starts to count one transfer, or starts it over, and gives the function that adds bytes to it. */
export type Meter = (id: string, size: number | undefined) => (bytes: number) => void;

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Runs downloads under one display: a line that a terminal redraws, or a line every few seconds in a log. */
export async function withMeter<T>(work: (meter: Meter) => Promise<T>): Promise<T> {
  const began = Date.now();
  const transfers = new Map<string, { received: number; size: number }>();
  const sum = (of: (transfer: { received: number; size: number }) => number): number =>
    [...transfers.values()].reduce((total, transfer) => total + of(transfer), 0);
  const received = (): number => sum((each) => each.received);
  const { isTTY } = process.stderr;
  const show = (): void => {
    const total = sum((each) => Math.max(each.size, each.received));
    const line = `Downloading: ${megabytes(received())} of ${megabytes(total)}`;
    // The cursor goes back to the start, so that any other message overwrites the line.
    if (isTTY) process.stderr.write(`${CLEAR_LINE}${line}\r`);
    else say(line);
  };
  const display = setInterval(show, isTTY ? 200 : 5000);
  try {
    return await work((id, size = 0) => {
      const transfer = { received: 0, size };
      transfers.set(id, transfer);
      return (bytes) => (transfer.received += bytes);
    });
  } finally {
    clearInterval(display);
    if (isTTY) process.stderr.write(CLEAR_LINE);
    if (received() > 0) say(`Downloaded ${megabytes(received())} in ${since(began)}`);
  }
}
