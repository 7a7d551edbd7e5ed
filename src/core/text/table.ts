import { inertLine } from "./inert.ts";

/** A cell far wider than the rest would otherwise pad every row to its width. */
const WIDEST_PADDING = 60;

/** Rows as aligned, inert lines with no border, so that `grep` and `awk` work on them. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(inertLine));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(cell.length, WIDEST_PADDING));
    });
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("   ")
      .trimEnd(),
  );
}
