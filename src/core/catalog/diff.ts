import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { JsonObject } from "../json.ts";
import { renderYaml } from "../manifest/render.ts";

/** The search for a shortest diff is quadratic in this. Past it, all of one side replaces all of the other. */
const MOST_EDITS = 1_000;

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** For each line, the keys that it is nested under. */
function headingsOf(lines: string[]): string[] {
  const open: { indent: number; key: string }[] = [];
  return lines.map((line) => {
    const indent = line.search(/\S/);
    while (indent >= 0 && (open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const heading = open.map(({ key }) => key).join(".");
    const key = /^ *([\w$-]{1,64}):(?: [|>][\d+-]{0,2})?$/.exec(line)?.[1];
    if (key !== undefined && open.length < 12) open.push({ indent, key });
    return heading;
  });
}

/** A unified diff of the two as YAML, without file headers. Each hunk says which keys its first change is under. */
export function diffTool(before: JsonObject | undefined, after: JsonObject | undefined): string {
  const [was = "", is = ""] = [before, after].map((side) => (side === undefined ? "" : renderYaml(side)));
  if (was === is) return "";
  const [old, fresh] = [linesOf(was), linesOf(is)];
  const patch = structuredPatch("", "", was, is, "", "", { context: 3, maxEditLength: MOST_EDITS });
  const replaced = (): string[] => [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
  const hunks = patch?.hunks ?? [
    { oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines: replaced() },
  ];

  const [oldHeadings, newHeadings] = [headingsOf(old), headingsOf(fresh)];
  const headingOf = ({ oldStart, newStart, lines }: StructuredPatchHunk): string => {
    const first = lines.findIndex((line) => !line.startsWith(" "));
    const isRemoved = lines[first]?.startsWith("-");
    return (isRemoved ? oldHeadings[oldStart - 1 + first] : newHeadings[newStart - 1 + first]) ?? "";
  };
  const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
  return hunks
    .flatMap((hunk) => {
      const ranges = `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
      return [`${ranges} ${headingOf(hunk)}`.trimEnd(), hunk.lines];
    })
    .flat()
    .join("\n");
}
