import type { Colors } from "picocolors/types.js";
import { inertLine } from "../../text/inert.ts";
import type { Drift, DriftEntry } from "../drift-format.ts";
import { diffLines, signed } from "./diff.ts";
import {
  driftGroups,
  driftSummary,
  entryName,
  grantsWords,
  NEW_TOOLS_HEADING,
  newToolsWords,
  uncheckedWords,
} from "./drift-words.ts";
import { indentLines, plain, terminalSection } from "./terminal.ts";

export function driftText(drift: Drift, colors: Colors): string {
  const groups = driftGroups(drift).flatMap(({ heading, entries, next }) => {
    const lines = entries.flatMap((entry) => entryText(entry, colors));
    const steps = next.map((step) => `${colors.bold("Next:")} ${plain(step)}`);
    return terminalSection(heading, [...lines, ...(lines.at(-1) === "" ? [] : [""]), ...steps], colors);
  });
  return [
    ...groups,
    ...terminalSection(NEW_TOOLS_HEADING, newToolsWords(drift).map(plain), colors),
    ...terminalSection("Not checked", uncheckedWords(drift).map(plain), colors),
    driftSummary(drift),
  ].join("\n\n");
}

function entryText(entry: DriftEntry, colors: Colors): string[] {
  const paint = entry.callable === false ? colors.red : colors.yellow;
  const title = `${paint(colors.bold(inertLine(entryName(entry))))} ${inertLine(entry.summary)}`;
  const facts = [
    ...(entry.changes ?? []).map((change) => `* ${inertLine(change)}`),
    ...grantsWords(entry).map(plain),
  ];
  const diff = diffLines(entry.diff ?? "").map((line) => signed(line, colors));
  const body = [...indentLines(facts, 2), ...indentLines(diff, 4)];
  return body.length === 0 ? [title] : [title, ...body, ""];
}
