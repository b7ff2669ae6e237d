/** Tells the user of progress. Results belong on stdout. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}
