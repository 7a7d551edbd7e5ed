import { type StructuredPatchHunk, structuredPatch } from "diff";
import { digestOf } from "../digest.ts";
import { own } from "../json.ts";
import type { Manifest, Review } from "../manifest/manifest.ts";
import { renderManifest } from "../manifest/render.ts";

/** The search for the shortest diff is quadratic in its length. Past this, the changed span is shown whole. */
const LONGEST_SEARCH = 500;
const CONTEXT = 2;

/** A unified diff without file headers, whose hunks are headed by the fields that they are in. */
export function manifestDiff(before: Manifest | undefined, after: Manifest | undefined): string {
  if (before?.kind === "Review" && after?.kind === "Review") return reviewDiff(before, after).join("\n");
  return diffLines(linesOf(before), linesOf(after), []).join("\n");
}

function linesOf(manifest: Manifest | undefined): string[] {
  return manifest === undefined ? [] : renderManifest(manifest).replace(/\n$/, "").split("\n");
}

/** Tool by tool: unchanged tools are never rendered, and one tool's lines are never matched with another's. */
function reviewDiff(before: Review, after: Review): string[] {
  const withTools = (review: Review, tools: Review["spec"]["tools"]): string[] =>
    linesOf({ ...review, spec: { ...review.spec, tools } });
  const bare: Review = { ...after, metadata: { name: after.metadata.name } };
  const toolLines = (review: Review, name: string): string[] => {
    const tool = own(review.spec.tools, name);
    const lines = tool === undefined ? [] : withTools(bare, { [name]: tool });
    return lines.slice(lines.indexOf("  tools:") + 1);
  };
  const entryOf = (review: Review, name: string): string => digestOf(own(review.spec.tools, name));

  const names = [...new Set([...Object.keys(before.spec.tools), ...Object.keys(after.spec.tools)])].sort();
  const ofTools = names
    .filter((name) => entryOf(before, name) !== entryOf(after, name))
    .flatMap((name) => diffLines(toolLines(before, name), toolLines(after, name), ["spec", "tools"]));
  const header = (review: Review): string[] => withTools(review, {}).filter((line) => line !== "  tools: {}");
  return [...diffLines(header(before), header(after), []), ...ofTools];
}

function diffLines(before: string[], after: string[], root: string[]): string[] {
  if (before.length === 0 || after.length === 0) {
    return [...heading(root), ...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)];
  }
  const [was, now] = [`${before.join("\n")}\n`, `${after.join("\n")}\n`];
  const patch = structuredPatch("", "", was, now, "", "", {
    context: CONTEXT,
    maxEditLength: LONGEST_SEARCH,
  });
  const [fieldsBefore, fieldsAfter] = [fieldTracker(before), fieldTracker(after)];
  return (patch?.hunks ?? [wholeSpan(before, after)]).flatMap(({ oldStart, newStart, lines }) => {
    const first = lines.findIndex((line) => !line.startsWith(" "));
    const removes = lines[first]?.startsWith("-");
    const fields = removes ? fieldsBefore(oldStart - 1 + first) : fieldsAfter(newStart - 1 + first);
    return [...heading([...root, ...fields]), ...lines];
  });
}

function heading(fields: string[]): string[] {
  return fields.length === 0 ? [] : [`@@ ${fields.join(".")} @@`];
}

/** Everything between the first and the last line that differ. */
function wholeSpan(
  before: string[],
  after: string[],
): Pick<StructuredPatchHunk, "oldStart" | "newStart" | "lines"> {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const span = (lines: string[], sign: string): string[] =>
    lines.slice(head, lines.length - tail).map((line) => sign + line);
  return { oldStart: head + 1, newStart: head + 1, lines: [...span(before, "-"), ...span(after, "+")] };
}

/** The keys that enclose a line of YAML, for lines asked in order. */
function fieldTracker(lines: readonly string[]): (index: number) => string[] {
  const open: { indent: number; key: string | undefined }[] = [];
  let next = 0;
  return (index) => {
    for (; next <= index; next++) {
      const line = lines[next] ?? "";
      const indent = line.search(/\S/);
      if (indent < 0) continue;
      while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
      open.push({ indent, key: /^"?([^\s":]{1,128})"?:/.exec(line.slice(indent))?.[1] });
    }
    return open.slice(0, -1).flatMap(({ key }) => key ?? []);
  };
}
