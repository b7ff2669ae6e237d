import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** The text of every file in a diagnosis, by its path there. */
export function filesIn(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.map((file) => [path.relative(folder, file), readFileSync(file, "utf8")]),
  );
}

/** Each place where the pattern is found, so that a failure says what leaked where. */
export function occurrences(files: Record<string, string>, pattern: RegExp): string[] {
  const around = new RegExp(`(?:${pattern.source}).{0,30}`, "g");
  return Object.entries(files).flatMap(([file, text]) =>
    (text.match(around) ?? []).map((found) => `${file}: ${found}`),
  );
}
