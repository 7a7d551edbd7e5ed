import { escapedDiffLines } from "../../text/escape.ts";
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
import {
  bullet,
  collapsedDiff,
  firstPhrases,
  inlineMarkdown,
  markdownComment,
  markdownSection,
} from "./markdown.ts";
import { say, sentencePhrase } from "./phrase.ts";

/** For an issue or a comment. */
export function driftMarkdown(drift: DriftReport): string {
  const groups = driftGroups(drift);
  const diffs = groups.flatMap(({ entries }) => entries).filter(({ diff }) => diff);
  const sections = [
    ...groups.map(({ heading, entries, next }) => {
      const head = `### ${heading}\n\n**Next:** ${next.map((step) => inlineMarkdown(step)).join(" ")}\n`;
      return markdownSection(head, `${entries[0]?.type} difference`, entries, entryItem);
    }),
    markdownSection(`### ${NEW_TOOLS_HEADING}\n`, "unreviewed-tool list", newToolsWords(drift), bullet),
    markdownSection("### Not checked\n", "skipped check", uncheckedWords(drift), bullet),
    markdownSection("### Diffs\n", "diff", diffs, (entry) =>
      collapsedDiff(entryName(entry), escapedDiffLines(entry.diff ?? "")),
    ),
  ];
  return markdownComment(`## toolgrant drift\n\n**${driftSummary(drift)}**`, sections, "toolgrant drift");
}

function entryItem(entry: DriftEntry): string {
  const changes = firstPhrases((entry.changes ?? []).map(sentencePhrase));
  const facts = [...changes, ...grantsWords(entry)].map((fact) => `  ${bullet(fact)}`);
  return [bullet(say`**${entryName(entry)}** ${sentencePhrase(entry.summary)}`), ...facts].join("\n");
}
