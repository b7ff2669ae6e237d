import { Option, type Command } from "commander";
import { withUpOptions, type UpFlags } from "../command";
import type { SessionOptions } from "../operations/session";

async function run(
  name: string,
  command: string[],
  flags: UpFlags & SessionOptions,
): Promise<void> {
  const { openStack } = await import("../operations/stack");
  const { runOnStack } = await import("../operations/run");
  process.exitCode = await runOnStack(await openStack(name, flags), command, flags);
}

export function define(command: Command): void {
  withUpOptions(command)
    .description("Bring a stack up, run a test command on it, and take it down")
    .usage("<stack> [options] -- <command...>")
    .argument(
      "<stack>",
      "the stack. One that was already up is taken down too, unless it is from your own Pulumi program",
    )
    .argument("<command...>", "the test command, whose exit status is returned")
    .option("--tenant <name>", "use this tenant's kubeconfig instead of the administrator's")
    .option(
      "--diagnostics <folder>",
      "where to write the diagnosis of a failure (default: .scalebed/diagnostics/STACK)",
    )
    .option("--keep", "leave the stack up")
    .addOption(
      new Option(
        "--keep-on-failure",
        "after a failure, leave the stack up and stop its GPU pods",
      ).conflicts("keep"),
    )
    .action(run);
}
