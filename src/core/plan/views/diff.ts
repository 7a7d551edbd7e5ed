// Prepares a diff from core/manifest/diff.ts for printing. It holds text from upstreams, so it is escaped
// first.
import type { Colors } from "picocolors/types.js";
import { inertBlock } from "../../text/inert.ts";

export function diffLines(diff: string): string[] {
  return diff === "" ? [] : inertBlock(diff).replace(/\n$/, "").split("\n");
}

/** Colours a line by the sign that it starts with: `+`, `-`, `~` or `@@`. */
export function signed(line: string, colors: Colors): string {
  if (line.startsWith("+")) return colors.green(line);
  if (line.startsWith("-")) return colors.red(line);
  if (line.startsWith("~")) return colors.yellow(line);
  return line.startsWith("@@") ? colors.cyan(line) : line;
}

/** A unified diff for a terminal, escaped and coloured. */
export function diffText(diff: string, colors: Colors): string {
  return diffLines(diff)
    .map((line) => signed(line, colors))
    .join("\n");
}
