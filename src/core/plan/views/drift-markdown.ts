import type { Drift, DriftEntry } from "../drift-format.ts";
import { diffLines } from "./diff.ts";
import {
  driftGroups,
  driftSummary,
  entryName,
  grantsWords,
  NEW_TOOLS_HEADING,
  newToolsWords,
  uncheckedWords,
} from "./drift-words.ts";
import { bullet, comment, firstPhrases, foldedDiff, inline, section } from "./markdown.ts";
import { prose, say } from "./phrase.ts";

/** For an issue or a comment. */
export function driftMarkdown(drift: Drift): string {
  const groups = driftGroups(drift);
  const diffs = groups.flatMap(({ entries }) => entries).filter(({ diff }) => diff);
  const sections = [
    ...groups.map(({ heading, entries, next }) => {
      const head = `### ${heading}\n\n**Next:** ${next.map((step) => inline(step)).join(" ")}\n`;
      return section(head, `${entries[0]?.type} difference`, entries, entryItem);
    }),
    section(`### ${NEW_TOOLS_HEADING}\n`, "unreviewed-tool list", newToolsWords(drift), bullet),
    section("### Not checked\n", "skipped check", uncheckedWords(drift), bullet),
    section("### Diffs\n", "diff", diffs, (entry) =>
      foldedDiff(entryName(entry), diffLines(entry.diff ?? "")),
    ),
  ];
  return comment(`## toolgrant drift\n\n**${driftSummary(drift)}**`, sections, "toolgrant drift");
}

function entryItem(entry: DriftEntry): string {
  const changes = firstPhrases((entry.changes ?? []).map(prose));
  const facts = [...changes, ...grantsWords(entry)].map((fact) => `  ${bullet(fact)}`);
  return [bullet(say`**${entryName(entry)}** ${prose(entry.summary)}`), ...facts].join("\n");
}
