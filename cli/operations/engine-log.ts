import { appendFileSync } from "node:fs";
import type { Masker } from "../../diagnosis/model";

/** Appends Pulumi's output to a file in whole lines, since a piece of it may end inside a secret. */
export class EngineLog {
  private rest = "";

  constructor(
    private readonly file: string,
    private readonly masker: Masker,
  ) {}

  write(piece: string): void {
    const text = this.rest + piece;
    const end = text.lastIndexOf("\n") + 1;
    this.rest = text.slice(end);
    this.append(text.slice(0, end));
  }

  flush(): void {
    this.append(this.rest);
    this.rest = "";
  }

  private append(text: string): void {
    try {
      appendFileSync(this.file, this.masker.maskDeclared(text));
    } catch {
      // On a full disk, Pulumi's own error is the one to show.
    }
  }
}
