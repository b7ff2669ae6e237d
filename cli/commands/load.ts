import type { Command } from "commander";
import { jsonOption, prOption, type StackFlags } from "../command";
import { printResult } from "../output";

async function run(name: string, images: string[], flags: StackFlags): Promise<void> {
  const { openStack } = await import("../operations/stack");
  const { load } = await import("../operations/load");
  const result = await load((await openStack(name, flags)).name, images);
  printResult(
    flags,
    result,
    () => `Loaded ${result.images.join(", ")} on ${result.nodes.join(", ")}.`,
  );
}

export function define(command: Command): void {
  command
    .description("Copy images from this machine to a kind stack's nodes, parked ones too")
    .argument("<stack>", "a stack that is up on kind")
    .argument("<image...>", "a name and tag, such as my-app:dev")
    .addOption(prOption())
    .addOption(jsonOption())
    .action(run);
}
