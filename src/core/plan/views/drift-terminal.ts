import type { Colors } from "picocolors/types.js";
import { escapedDiffLines, escapeLine } from "../../text/escape.ts";
import type { DriftEntry, DriftReport } from "../drift-format.ts";
import {
  driftGroups,
  driftSummary,
  entryName,
  grantsWords,
  NEW_TOOLS_HEADING,
  newToolsWords,
  uncheckedWords,
} from "./drift-words.ts";
import { colorBySign, indentLines, plainText, terminalSection } from "./terminal.ts";

export function driftText(drift: DriftReport, colors: Colors): string {
  const groups = driftGroups(drift).flatMap(({ heading, entries, next }) => {
    const lines = entries.flatMap((entry) => entryText(entry, colors));
    const steps = next.map((step) => `${colors.bold("Next:")} ${plainText(step)}`);
    return terminalSection(heading, [...lines, ...(lines.at(-1) === "" ? [] : [""]), ...steps], colors);
  });
  return [
    ...groups,
    ...terminalSection(NEW_TOOLS_HEADING, newToolsWords(drift).map(plainText), colors),
    ...terminalSection("Not checked", uncheckedWords(drift).map(plainText), colors),
    driftSummary(drift),
  ].join("\n\n");
}

function entryText(entry: DriftEntry, colors: Colors): string[] {
  const paint = entry.callable === false ? colors.red : colors.yellow;
  const title = `${paint(colors.bold(escapeLine(entryName(entry))))} ${escapeLine(entry.summary)}`;
  const facts = [
    ...(entry.changes ?? []).map((change) => `* ${escapeLine(change)}`),
    ...grantsWords(entry).map(plainText),
  ];
  const diff = escapedDiffLines(entry.diff ?? "").map((line) => colorBySign(line, colors));
  const body = [...indentLines(facts, 2), ...indentLines(diff, 4)];
  return body.length === 0 ? [title] : [title, ...body, ""];
}
