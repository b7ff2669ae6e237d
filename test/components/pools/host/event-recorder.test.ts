import { afterEach, expect, test, vi } from "vitest";
import { EventRecorder } from "../../../../components/pools/host/event-recorder";
import { failedToScaleUpGroup } from "../../../../components/pools/model/scaling/events";

// Fake timers do not reach Node's promise-based ones.
vi.mock("node:timers/promises", () => ({
  setTimeout: (ms: number) => new Promise((resolve) => setTimeout(resolve, ms)),
}));

afterEach(() => vi.useRealTimers());

test("posts a burst at once and a flood slowly, drops the excess, and outlives a failure", async () => {
  vi.useFakeTimers();
  const create = vi.fn().mockResolvedValue({}).mockRejectedValueOnce(new Error("refused"));
  const onError = vi.fn();
  const recorder = new EventRecorder({ create } as any, new AbortController().signal, onError);
  for (let made = 0; made < 5000; made++) recorder.record(failedToScaleUpGroup("cpu", "no room"));
  const postedAfter = async (ms: number) => {
    await vi.advanceTimersByTimeAsync(ms);
    return create.mock.calls.length;
  };
  expect([await postedAfter(0), await postedAfter(1050), await postedAfter(600_000)]).toEqual([
    100, 110, 1000,
  ]);
  expect(onError).toHaveBeenCalledOnce();
});
