import { constants } from "node:fs";
import { access, appendFile, lstat, mkdir, readFile, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { readIfPresent } from "../../../lib/host/files";
import { hasCode, InputError } from "../../../lib/model/errors";
import { runnerWarnings, survey } from "./site";
import { projectFiles, workflowFiles, type NewFile } from "./templates";

const IGNORED = ["node_modules", ".scalebed"];

export interface InitOptions {
  /** The Pulumi project's name. Default: made from the folder's. */
  name?: string;
  /** Whether to write the GitHub workflows. Default true. */
  workflows?: boolean;
}

/** `kept` is a file that was there with other content. */
export type Outcome = "created" | "extended" | "unchanged" | "kept";

export interface InitResult {
  project: string;
  files: { file: string; outcome: Outcome }[];
  warnings: string[];
}

/** Counts a link that leads nowhere as there, since writing through it would make a file elsewhere. */
async function isThere(file: string): Promise<boolean> {
  return lstat(file).then(
    () => true,
    (error: unknown) => {
      if (hasCode(error, "ENOENT", "ENOTDIR")) return false;
      throw error;
    },
  );
}

/** Fails unless the nearest thing above a missing file is a folder that can be written to. */
async function checkRoomFor(file: string): Promise<void> {
  if (await isThere(file)) return;
  let above = path.dirname(file);
  while (!(await isThere(above))) above = path.dirname(above);
  const found = await stat(above).catch(() => undefined);
  if (!found?.isDirectory()) {
    throw new InputError(
      `${above} is not a folder, and ${path.basename(file)} belongs in it. Move it, or run init in another folder.`,
    );
  }
  await access(above, constants.W_OK);
}

async function create({ file, content }: NewFile): Promise<Outcome> {
  if (await isThere(file)) {
    const found = await readFile(file, "utf8").catch(() => undefined);
    return found?.replaceAll("\r\n", "\n") === content ? "unchanged" : "kept";
  }
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, content, { flag: "wx" });
  return "created";
}

/** Adds the lines that are missing, and leaves every byte that is there. */
async function extendIgnoreFile(file: string, text: string | undefined): Promise<Outcome> {
  const lines = text?.split("\n").map((line) => line.trimEnd().replace(/\/$/, "")) ?? [];
  const missing = IGNORED.filter((name) => !lines.includes(name));
  if (missing.length === 0) return "unchanged";
  const end = text?.includes("\r\n") ? "\r\n" : "\n";
  const start = !text || text.endsWith("\n") ? "" : end;
  await appendFile(file, start + missing.map((name) => `${name}/${end}`).join(""));
  return text === undefined ? "created" : "extended";
}

/** Makes a folder a Scalebed project. Whatever is refused is refused before the first file. */
export async function init(
  folder: string,
  { name, workflows = true }: InitOptions = {},
): Promise<InitResult> {
  const site = await survey(folder, name);
  const wanted = [...(await projectFiles(site)), ...(workflows ? await workflowFiles(site) : [])];
  const warnings = workflows ? await runnerWarnings(site) : [];
  const ignoreFile = path.join(site.repository, ".gitignore");
  const ignored = await readIfPresent(ignoreFile);
  for (const { file } of wanted) await checkRoomFor(file);

  const files = [{ file: ignoreFile, outcome: await extendIgnoreFile(ignoreFile, ignored) }];
  for (const each of wanted) files.push({ file: each.file, outcome: await create(each) });
  return {
    project: site.name,
    files: files.map(({ file, outcome }) => ({ file: path.relative(folder, file), outcome })),
    warnings,
  };
}
