import { constants } from "node:os";

/** Aborts at SIGINT or SIGTERM, so that Pulumi can save its state. A second signal ends us. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  // The listener stays: libraries that clean up at exit end the process when theirs is the last one.
  const abort = (signal: NodeJS.Signals): void => {
    if (controller.signal.aborted) {
      process.stderr.write(
        "Stopped at once, so part of the stack may be left. Run up to finish it, or down to remove it.\n",
      );
      process.exit(128 + constants.signals[signal]);
    }
    process.stderr.write("Stopping after the steps that are under way.\n");
    controller.abort(signal);
  };
  process.on("SIGINT", abort).on("SIGTERM", abort);
  return controller.signal;
}
