import net from "node:net";
import { hasCode } from "../../../lib/model/errors";

/**
 * Ends this plugin when its engine is gone. After `kill -9` of Pulumi it would live for ever, and might
 * go on with a step that the next run is doing anew. The engine's address is its last argument.
 */
export function exitWithEngine(): void {
  const port = /^127\.0\.0\.1:(\d+)$/.exec(process.argv.at(-1) ?? "")?.[1];
  if (port === undefined) return;
  setInterval(() => {
    const probe = net.connect(Number(port), "127.0.0.1", () => probe.destroy());
    probe.unref().on("error", (error) => {
      if (hasCode(error, "ECONNREFUSED")) process.exit(1);
    });
  }, 1000).unref();
}
