// Formatting for messages and tables. The console imports this file into a browser.
import { escapeLine } from "./escape.ts";

export function formatNumber(amount: number): string {
  return amount.toLocaleString("en-US");
}

/** An amount with its noun, such as `1 tool` or `2,000 tools`. */
export function formatCount(amount: number, noun: string): string {
  // The first call of toLocaleString loads locale data, which noticeably slows a short command.
  return `${amount < 1_000 ? amount : formatNumber(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first `max` entries and the number of the rest, such as `a, b, c and 4 more`. */
export function truncatedList(entries: readonly string[], max: number): string {
  return entries.slice(0, max).join(", ") + (entries.length > max ? ` and ${entries.length - max} more` : "");
}

/** The text, or its first `max` UTF-16 units and an ellipsis. The cut splits no surrogate pair. */
export function shortened(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Joins words as in `a, b or c`. */
export function joinWithOr(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

/** Shortens a git commit or a directory's digest to 12 hex digits. */
export function shortRevision(revision: string): string {
  return revision.replace(/([0-9a-f]{12})[0-9a-f]+/, "$1");
}

/** Cells are padded to at most this width. Otherwise one very wide cell would stretch every row. */
const MAX_PADDED_WIDTH = 60;

/** Lays rows out in columns, with each cell escaped. There are no borders, so that `grep` and `awk` work. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(escapeLine));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(cell.length, MAX_PADDED_WIDTH));
    });
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("   ")
      .trimEnd(),
  );
}
