import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { ScalebedError } from "../lib/model/errors";
import {
  CLUSTERS_FOLDER,
  PAGE_FILE,
  PULUMI_LOG,
  REPORT_FILE,
  SUMMARY_FILE,
  type DiagnosisFolder,
} from "./folder";
import { Investigation, UNMASKED_KEYS, type Save, type Site } from "./investigation";
import { ranked, rebuiltSpan, type Lens } from "./model/analysis";
import { Masker } from "./model/masker";
import { renderPage } from "./model/page";
import { DIAGNOSIS_FORMAT, type Diagnosis, type Finding } from "./model/report";
import { summaryMarkdown } from "./model/text";
import { tailOf } from "./process-logs";

/** A tear-down waits for the diagnosis, and a cloud cluster costs money meanwhile. */
const TIME_LIMIT_MS = 90_000;

export interface Subject extends Pick<Diagnosis, "stack" | "setting"> {
  /** The main cluster first. */
  sites: Site[];
  lenses: readonly Lens[];
  /** Values to mask, besides those that the clusters and their kubeconfigs hold. */
  secrets: string[];
  /** The values that the stack is given as secrets. */
  declaredSecrets?: string[];
  pulumiLog?: string;
}

export interface Occasion {
  by: "run" | "diagnose";
  /** Such as `make ended with status 2`. */
  what?: string;
  /** What the caller knows to be wrong. */
  findings?: Finding[];
  /** Once it aborts, the clusters are asked no more, and what is known by then is written. */
  signal?: AbortSignal;
}

/** Runs `work` with a signal that says in words why it aborted. */
async function withinLimit<T>(
  interruption: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  setMaxListeners(0, limit.signal);
  const interrupt = (): void => limit.abort(new ScalebedError("It was interrupted."));
  const late = new ScalebedError(`The limit of ${TIME_LIMIT_MS / 1000} s was reached.`);
  const timer = setTimeout(() => limit.abort(late), TIME_LIMIT_MS);
  if (interruption?.aborted) interrupt();
  interruption?.addEventListener("abort", interrupt);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    interruption?.removeEventListener("abort", interrupt);
  }
}

/** Makes the diagnosis of a stack. Its timeline is a recording if `record` was called before. */
export class Diagnostician {
  private readonly masker = new Masker();
  private readonly investigations: Investigation[];
  private recordedFrom?: number;

  constructor(private readonly subject: Subject) {
    this.declare(subject.declaredSecrets ?? []);
    for (const secret of subject.secrets) this.masker.learn(secret);
    this.investigations = subject.sites.map(
      (site) => new Investigation(site, subject.lenses, this.masker),
    );
  }

  /** Adds secrets of the stack, such as those of an `up` that the suite ran. */
  declare(secrets: readonly string[]): void {
    for (const secret of secrets) this.masker.declare(secret);
  }

  /** Watches the clusters until `stop` or `write`. */
  async record(): Promise<void> {
    await Promise.all(this.investigations.flatMap(({ observer }) => observer?.watch() ?? []));
    this.recordedFrom = Date.now();
  }

  stop(): void {
    for (const { observer } of this.investigations) {
      observer?.stop();
      observer?.lastLogs.abandon();
    }
  }

  async write(folder: DiagnosisFolder, occasion: Occasion): Promise<Diagnosis> {
    // Logs that are on their way may still arrive.
    for (const { observer } of this.investigations) observer?.stop();
    await folder.begin(occasion.by);
    const files: string[] = [];
    const save: Save = async (file, text) => {
      await folder.write(file, text);
      files.push(file);
    };
    const found = await withinLimit(occasion.signal, (signal) => this.gather(save, signal));
    const { stack, setting, sites, pulumiLog } = this.subject;
    if (pulumiLog && existsSync(pulumiLog))
      await save(PULUMI_LOG, this.masker.mask(await tailOf(pulumiLog)));
    const plain = {
      occasion: occasion.what,
      setting,
      recorded: this.recordedFrom !== undefined,
      namespaces: sites[0]?.scope.namespaces,
      ...found,
      findings: ranked([...(occasion.findings ?? []), ...found.findings]),
    };
    const diagnosis: Diagnosis = {
      format: DIAGNOSIS_FORMAT,
      stack,
      ...this.masker.maskAll(plain, UNMASKED_KEYS),
      files: [REPORT_FILE, SUMMARY_FILE, ...files.sort()],
    };
    await folder.write(REPORT_FILE, `${JSON.stringify(diagnosis)}\n`);
    await folder.write(SUMMARY_FILE, summaryMarkdown(diagnosis));
    await folder.write(PAGE_FILE, renderPage(diagnosis, this.subject.lenses));
    return diagnosis;
  }

  private async gather(
    save: Save,
    signal: AbortSignal,
  ): Promise<Pick<Diagnosis, "from" | "to" | "clusters" | "findings" | "notCollected">> {
    const { investigations, recordedFrom } = this;
    const to = Date.now();
    await Promise.all(investigations.map((each) => each.look(to, signal)));
    const histories = investigations.map(({ history }) => history);
    for (const { object } of histories.flatMap((history) => history.all())) {
      this.masker.forget(object.metadata.name);
      this.masker.forget(object.metadata.namespace ?? "");
    }
    const span =
      recordedFrom === undefined ? rebuiltSpan(histories, to) : { from: recordedFrom, to };
    const reports = await Promise.all(
      investigations.map((each) => {
        const folder = `${CLUSTERS_FOLDER}/${each.site.name}`;
        return each.report(span, (file, text) => save(`${folder}/${file}`, text), signal);
      }),
    );
    const several = reports.length > 1;
    return {
      ...span,
      findings: reports.flatMap(({ findings, timeline }) =>
        findings.map((finding) => ({ ...finding, ...(several && { cluster: timeline.name }) })),
      ),
      notCollected: reports.flatMap(({ gaps, timeline }) =>
        gaps.map(({ what, why }) => ({ what: several ? `${what} (${timeline.name})` : what, why })),
      ),
      clusters: reports.map(({ timeline }) => timeline),
    };
  }
}
