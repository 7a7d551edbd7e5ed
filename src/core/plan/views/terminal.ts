import type { Colors } from "picocolors/types.js";

export function indented(lines: readonly string[], depth: number): string[] {
  return lines.map((line) => (line === "" ? line : " ".repeat(depth) + line));
}

/** A heading and its lines, or nothing if there are none. */
export function block(heading: string, lines: readonly string[], colors: Colors): string[] {
  return lines.length === 0 ? [] : [`${colors.bold(heading)}\n${indented(lines, 2).join("\n").trimEnd()}`];
}
