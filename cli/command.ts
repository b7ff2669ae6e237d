// The options that commands share. Commands import operations lazily, so that `--help` starts fast.
import { InvalidArgumentError, Option, type Command } from "commander";
import type { DefinitionOptions } from "./operations/definition";

/** What a file in `commands/` exports. The command is named after the file. */
export interface CommandModule {
  define: (command: Command) => void;
}

export interface StackFlags {
  pr?: number;
  json?: boolean;
}

export interface UpFlags extends StackFlags, DefinitionOptions {
  ttl?: string;
  unlock?: boolean;
  allowReplace?: boolean;
  takeOver?: boolean;
}

function pullRequestNumber(given: string): number {
  if (/^#?[1-9]\d{0,14}$/.test(given)) return Number(given.replace("#", ""));
  throw new InvalidArgumentError("Give the pull request's number, such as 123.");
}

export function prOption(): Option {
  return new Option(
    "--pr <number>",
    "use the pull request's own stack, named STACK-pr-NUMBER",
  ).argParser(pullRequestNumber);
}

export function jsonOption(): Option {
  return new Option("--json", "print the result as JSON");
}

/** @param formats By name. One of them is `text`. */
export function formatOption(formats: object, description: string): Option {
  return new Option("--format <format>", description)
    .choices(Object.keys(formats))
    .default("text")
    .conflicts("json");
}

export function unlockOption(): Option {
  return new Option("--unlock", "clear the lock of a run that died on another machine");
}

export function setOption(): Option {
  return new Option(
    "--set <path=value>",
    "override a key of the stack file, such as cluster.pools.gpu.max=4 (repeatable)",
  ).argParser((given, earlier: string[] | undefined) => [...(earlier ?? []), given]);
}

/** Adds the options of `UpFlags`, for a command that brings a stack up. */
export function withUpOptions(command: Command): Command {
  return command
    .addOption(prOption())
    .option(
      "--ttl <duration>",
      'let "scalebed sweep" remove the stack after this long, such as 2h or "never" (default with --pr: 24h)',
    )
    .option("--from <file>", "read the stack file from this path instead of stacks/")
    .addOption(setOption())
    .option(
      "--allow-replace",
      "permit an update that destroys data, such as replacing a bound volume claim",
    )
    .addOption(unlockOption());
}
