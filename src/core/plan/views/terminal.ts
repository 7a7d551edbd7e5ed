// What the terminal views share. markdown.ts is the counterpart for comments.
import type { Colors } from "picocolors/types.js";
import { escapeLine } from "../../text/escape.ts";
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
