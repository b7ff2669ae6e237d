import { existsSync } from "node:fs";
import { mkdir, rename, rmdir } from "node:fs/promises";
import path from "node:path";
import { listIfPresent, readIfPresent, removeTree, writePrivateFile } from "../lib/host/files";
import { homeFolder } from "../lib/host/folders";
import { hasCode, InputError } from "../lib/model/errors";

export const PAGE_FILE = "timeline.html";
export const REPORT_FILE = "diagnosis.json";
export const SUMMARY_FILE = "summary.md";
export const PULUMI_LOG = "pulumi.log";
export const CLUSTERS_FOLDER = "clusters";

/** Written first, so that a folder which a killed run left is still known as ours. */
const MARK = ".scalebed-diagnosis";

/** A recording cannot be made again, so a later look at the same stack moves it here. */
const RUN_FOLDER = "failed-run";

const ENTRIES = [PAGE_FILE, REPORT_FILE, SUMMARY_FILE, PULUMI_LOG, CLUSTERS_FOLDER];

/** Where a diagnosis is written. It is outside the stack's folder, so that it outlasts `down`. */
export class DiagnosisFolder {
  readonly page: string;
  readonly pulumiLog: string;

  private constructor(readonly root: string) {
    this.page = path.join(root, PAGE_FILE);
    this.pulumiLog = path.join(root, PULUMI_LOG);
  }

  /** Refuses a place that holds anything but an earlier diagnosis. It changes nothing. */
  static async choose(stack: string, given?: string): Promise<DiagnosisFolder> {
    if (given === undefined)
      return new DiagnosisFolder(path.join(homeFolder(), "diagnostics", stack));
    const refusal = (why: string): InputError =>
      new InputError(
        `A diagnosis cannot go to ${JSON.stringify(given)}: ${why}. Name a folder that is new, empty, or holds an earlier diagnosis.`,
      );
    if (given === "") throw refusal("that is no path");
    const root = path.resolve(given);
    if (root.startsWith(path.join(homeFolder(), "stacks", path.sep)))
      throw refusal("`down` would remove it");
    const entries = await listIfPresent(root).catch((error: unknown) => {
      throw hasCode(error, "ENOTDIR") ? refusal("a file is in the way") : error;
    });
    if (entries.length > 0 && !entries.includes(MARK)) throw refusal("it holds other files");
    return new DiagnosisFolder(root);
  }

  /** Removes an earlier diagnosis, and nothing that anybody else has put beside it. */
  async clear(): Promise<void> {
    if (!existsSync(path.join(this.root, MARK))) return;
    for (const entry of [...ENTRIES, RUN_FOLDER]) await removeTree(path.join(this.root, entry));
    if ((await listIfPresent(this.root)).length > 1) return;
    await removeTree(path.join(this.root, MARK));
    await rmdir(this.root);
  }

  /** Makes room for a new diagnosis. One that is made after the fact keeps the last run's. */
  async begin(by: "run" | "diagnose"): Promise<void> {
    const mark = path.join(this.root, MARK);
    const kept = path.join(this.root, RUN_FOLDER);
    const keeps = by === "diagnose" && (await readIfPresent(mark)) === "run\n";
    if (keeps || by === "run") await removeTree(kept);
    if (keeps) await mkdir(kept);
    for (const entry of await listIfPresent(this.root)) {
      if (!ENTRIES.includes(entry)) continue;
      const file = path.join(this.root, entry);
      await (keeps ? rename(file, path.join(kept, entry)) : removeTree(file));
    }
    await writePrivateFile(mark, `${by}\n`);
  }

  async write(file: string, text: string): Promise<void> {
    await writePrivateFile(path.join(this.root, file), text);
  }
}
