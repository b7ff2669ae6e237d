import { Diagnostician, type Occasion } from "../../../diagnosis";
import type { DiagnosisFolder } from "../../../diagnosis/folder";
import { say } from "../../../lib/host/say";
import { messageOf } from "../../../lib/model/errors";
import type { Stack } from "../stack";
import { declaredSecrets } from "../stack-secrets";
import { diagnosedText } from ".";
import { subjectOf } from "./subject";

/** The diagnosis of one run. It never throws: neither the suite nor the tear-down may depend on it. */
export class Recording {
  private diagnostician?: Diagnostician;

  constructor(
    private readonly stack: Stack,
    private readonly folder: DiagnosisFolder,
    private readonly tenant?: string,
  ) {}

  async start(): Promise<void> {
    try {
      // An earlier run's diagnosis must not pass for this one's.
      await this.folder.clear();
      await (await this.open())?.record();
    } catch (error) {
      say(`warning: this run is not recorded: ${messageOf(error)}`);
    }
  }

  discard(): void {
    this.diagnostician?.stop();
  }

  /** Writes the diagnosis, and prints its findings and where it is. */
  async save(occasion: Omit<Occasion, "by">): Promise<void> {
    const { folder } = this;
    try {
      const diagnostician = await this.open();
      diagnostician?.declare(await declaredSecrets(this.stack));
      const diagnosis = await diagnostician?.write(folder, { ...occasion, by: "run" });
      if (diagnosis) say(diagnosedText({ diagnosis, folder }));
      else await folder.clear();
    } catch (error) {
      this.discard();
      say(`warning: the diagnosis could not be finished: ${messageOf(error)}`);
    }
  }

  private async open(): Promise<Diagnostician | undefined> {
    if (this.diagnostician) return this.diagnostician;
    const subject = await subjectOf(this.stack, this.tenant);
    return (this.diagnostician = subject && new Diagnostician(subject));
  }
}
