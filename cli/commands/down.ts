import type { Command } from "commander";
import { jsonOption, prOption, unlockOption, type StackFlags } from "../command";
import { printResult } from "../output";
import { interruption } from "../signals";

async function run(name: string, flags: StackFlags & { unlock?: boolean }): Promise<void> {
  const { openStack } = await import("../operations/stack");
  const { down } = await import("../operations/down");
  const stack = await openStack(name, flags);
  const result = await down(stack, { unlock: flags.unlock, signal: interruption() });
  printResult(flags, result, () =>
    result.removed
      ? `${stack.name} is removed.`
      : `There is no stack ${stack.name}: nothing to remove.`,
  );
}

export function define(command: Command): void {
  command
    .description("Destroy a stack and remove it; safe to repeat")
    .argument("<stack>", "the stack's name; its file is not needed")
    .addOption(prOption())
    .addOption(unlockOption())
    .addOption(jsonOption())
    .action(run);
}
