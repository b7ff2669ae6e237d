/** Prints a command's result on stdout. Progress belongs on stderr. */
export function printResult(flags: { json?: boolean }, data: unknown, text: () => string): void {
  const printed = flags.json ? JSON.stringify(data, undefined, 2) : text();
  if (printed !== "") process.stdout.write(`${printed}\n`);
}

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
