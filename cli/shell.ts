import { randomUUID } from "node:crypto";
import { appendFile } from "node:fs/promises";
import { InputError } from "../lib/model/errors";
import type { Variables } from "./operations/exports";
import type { Exports } from "./operations/variables";

function entriesOf(variables: Variables): [string, string | undefined][] {
  const entries = Object.entries(variables);
  const [bad] = entries.find(([name]) => !/^[A-Za-z_]\w*$/.test(name)) ?? [];
  if (bad === undefined) return entries;
  throw new InputError(
    `${JSON.stringify(bad)} cannot be a variable's name. Use letters, digits and "_".`,
  );
}

/** Lines for a POSIX shell to `eval`. */
export function shellExports(variables: Variables): string {
  return entriesOf(variables)
    .map(([name, value]) =>
      value === undefined ? `unset ${name}` : `export ${name}=${shellWord(value)}`,
    )
    .join("\n");
}

/** Gives the variables to the later steps of a GitHub Actions job, and returns the masks to print. */
export async function exportToGitHub({
  variables,
  pathFolders,
  secrets,
}: Exports): Promise<string> {
  const { GITHUB_ENV, GITHUB_PATH } = process.env;
  if (!GITHUB_ENV || !GITHUB_PATH) {
    throw new InputError(
      "--github needs GITHUB_ENV and GITHUB_PATH, which GitHub Actions sets in a job.",
    );
  }
  const { PATH, ...others } = variables;
  // No value can end a block whose delimiter it cannot know. A job cannot unset, only empty.
  const blocks = entriesOf(others).map(([name, value = ""]) => {
    const delimiter = `scalebed-${randomUUID()}`;
    return `${name}<<${delimiter}\n${value}\n${delimiter}\n`;
  });
  await appendFile(GITHUB_ENV, blocks.join(""));
  await appendFile(
    GITHUB_PATH,
    pathFolders
      .toReversed()
      .map((folder) => `${folder}\n`)
      .join(""),
  );
  // The runner masks line by line.
  const lines = secrets.flatMap((secret) => secret.split(/[\r\n]+/)).filter((line) => line.trim());
  return lines.map((line) => `::add-mask::${line.replaceAll("%", "%25")}`).join("\n");
}

/** The text as one word of a shell's command. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
