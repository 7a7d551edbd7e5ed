import type { Colors } from "picocolors/types.js";
import { inertBlock } from "../../text/inert.ts";

export function diffLines(diff: string): string[] {
  return diff === "" ? [] : inertBlock(diff).replace(/\n$/, "").split("\n");
}

/** Colours a line by its first character. */
export function signed(line: string, colors: Colors): string {
  if (line.startsWith("+")) return colors.green(line);
  if (line.startsWith("-")) return colors.red(line);
  if (line.startsWith("~")) return colors.yellow(line);
  return line.startsWith("@@") ? colors.cyan(line) : line;
}

/** A unified diff for a terminal, inert. */
export function diffText(diff: string, colors: Colors): string {
  return diffLines(diff)
    .map((line) => signed(line, colors))
    .join("\n");
}
