import { readdirSync } from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { codeBlocks, textOf } from "../support/docs";

const NAMES = readdirSync("cli/commands").map((file) => path.parse(file).name);

/** The arguments of each `scalebed` in a script. An expression or a variable stands for a number. */
function callsIn(script: string): string[][] {
  const lines = script
    .replaceAll("\\\n", " ")
    .replace(/\$\{\{.*?\}\}|\$\{?[A-Z_]+\}?/g, "1")
    .replace(/(^| )#.*/gm, "");
  return [
    ...lines.matchAll(/(?:^ *|[(|&:] *|npx |bin\/)scalebed +((?:'[^']*'|"[^"]*"|[^\n|)>&;'"])+)/gm),
  ].map(([, rest]) =>
    rest!.match(/(?:'[^']*'|"[^"]*"|\S)+/g)!.map((word) => word.replace(/['"]/g, "")),
  );
}

/** Parses as the command line does, and runs nothing. */
async function parse(args: string[]): Promise<void> {
  const program = new Command()
    .version("0")
    .exitOverride()
    .configureOutput({ writeOut: () => {}, writeErr: () => {} });
  for (const name of NAMES) {
    const command = program.command(name);
    (await import(`../../cli/commands/${name}.ts`)).define(command);
    command.action(() => {});
  }
  await program.parseAsync(args, { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
}

const calls = codeBlocks("sh", "yaml").flatMap(({ page, code }) =>
  callsIn(code).map((args) => ({ page, args, line: args.join(" ") })),
);

test.each(calls)("$page: scalebed $line", async ({ args }) => {
  await expect(parse(args)).resolves.toBeUndefined();
});

test("a wrong option is noticed", async () => {
  const [args] = callsIn('eval "$(bin/scalebed env local --tennant e2e)"');
  await expect(parse(args!)).rejects.toThrow("unknown option '--tennant'");
});

test.each(NAMES)("%s is in the list of commands", (name) => {
  expect(textOf("docs/commands.md")).toMatch(new RegExp(`^\\|.*\`${name}[ \`]`, "m"));
});
