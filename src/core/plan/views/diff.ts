// Prepares a diff from core/manifest/diff.ts for printing. It holds text from upstreams, so it is escaped
// first.
import type { Colors } from "picocolors/types.js";
import { escapeBlock } from "../../text/escape.ts";

export function escapedDiffLines(diff: string): string[] {
  return diff === "" ? [] : escapeBlock(diff).replace(/\n$/, "").split("\n");
}

/** Colours a line by the sign that it starts with: `+`, `-`, `~` or `@@`. */
export function colorBySign(line: string, colors: Colors): string {
  if (line.startsWith("+")) return colors.green(line);
  if (line.startsWith("-")) return colors.red(line);
  if (line.startsWith("~")) return colors.yellow(line);
  return line.startsWith("@@") ? colors.cyan(line) : line;
}

/** A unified diff for a terminal, escaped and coloured. */
export function formatDiff(diff: string, colors: Colors): string {
  return escapedDiffLines(diff)
    .map((line) => colorBySign(line, colors))
    .join("\n");
}
