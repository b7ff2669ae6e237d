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
    .description("Bring a stack up, run a command with its variables, and take it down")
    .usage("<stack> [options] -- <command...>")
    .argument("<stack>", "the stack whose file is stacks/Pulumi.STACK.yaml")
    .argument("<command...>", "the test suite; its status is returned")
    .option("--tenant <name>", "give it that tenant's kubeconfig")
    .option(
      "--diagnostics <folder>",
      "where a failure's diagnosis goes (default: .scalebed/diagnostics/STACK)",
    )
    .option("--keep", "leave the stack up")
    .addOption(
      new Option(
        "--keep-on-failure",
        "after a failure, leave it up with its GPUs released",
      ).conflicts("keep"),
    )
    .action(run);
}
