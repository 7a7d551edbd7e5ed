// What the terminal views share. markdown.ts is the counterpart for comments.
import type { Colors } from "picocolors/types.js";
import { escapedDiffLines, escapeLine } from "../../text/escape.ts";
import type { Phrase } from "./phrase.ts";

/** A phrase as one line of plain text, with control characters escaped and commands in quotes. */
export function plainText(phrase: Phrase): string {
  const textOf = (part: Phrase[number]): string => {
    if (typeof part === "string") return part;
    return part.command ? `"${part.text}"` : part.text;
  };
  return escapeLine(phrase.map(textOf).join(""));
}

export function indentLines(lines: readonly string[], depth: number): string[] {
  return lines.map((line) => (line === "" ? line : " ".repeat(depth) + line));
}

/** A heading and its indented lines, or an empty list if there are no lines. */
export function terminalSection(heading: string, lines: readonly string[], colors: Colors): string[] {
  return lines.length === 0 ? [] : [`${colors.bold(heading)}\n${indentLines(lines, 2).join("\n").trimEnd()}`];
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
