// Every diff that a reviewer sees: in a plan, in a drift report, in the terminal and in the console. Both sides
// are rendered as the YAML of their files. The console loads this module, so it must not import a Node module.
import canonicalize from "canonicalize";
import { type StructuredPatchHunk, structuredPatch } from "diff";
import { type JsonObject, ownValue } from "../json.ts";
import type { Manifest, Review } from "./manifest.ts";
import { renderManifest, renderYaml } from "./render.ts";

/** There are two, and each is a released format: the `diff` strings in the JSON of plans and drift reports. */
interface DiffFormat {
  /** Unchanged lines on each side of a change. */
  context: number;
  /** The search for the shortest diff is quadratic in its edits. Past this many, one hunk replaces the text. */
  maxEdits: number;
  /** Whether that one hunk leaves out the first and last lines that both sides share. */
  trimsReplacement: boolean;
  /** Matches a line that has a key, and captures the key. */
  keyPattern: RegExp;
  /** Whether a blank line counts as nested under the line above it, rather than beside that line. */
  nestsBlankLines: boolean;
  /** The line above a hunk, if any. `keys` are those that the hunk's first change is nested under. */
  header(hunk: StructuredPatchHunk, keys: string[]): string | undefined;
}

/** `@@ -5,4 +5,4 @@ inputSchema.properties.key`. It has line numbers, so that it can be applied as a patch. */
const TOOL_FORMAT: DiffFormat = {
  context: 3,
  maxEdits: 1_000,
  trimsReplacement: false,
  keyPattern: /^ *([\w$-]{1,64}):(?: [|>][\d+-]{0,2})?$/,
  nestsBlankLines: true,
  header({ oldStart, oldLines, newStart, newLines }, keys) {
    const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
    const path = keys.slice(0, 12).join(".");
    return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@ ${path}`.trimEnd();
  },
};

/** `@@ spec.to.groups @@`. It has no line numbers, since a person may lay the file out in another way. */
const MANIFEST_FORMAT: DiffFormat = {
  context: 2,
  maxEdits: 500,
  trimsReplacement: true,
  keyPattern: /^\s*"?([^\s":]{1,128})"?:/,
  nestsBlankLines: false,
  header: (_, keys) => (keys.length === 0 ? undefined : `@@ ${keys.join(".")} @@`),
};

/** A unified diff of two tool definitions, without file headers. Empty if they are the same. */
export function diffTool(before: JsonObject | undefined, after: JsonObject | undefined): string {
  const lines = (definition: JsonObject | undefined): string[] =>
    definition === undefined ? [] : splitLines(renderYaml(definition));
  return diffYaml(lines(before), lines(after), TOOL_FORMAT).join("\n");
}

/** A unified diff of two manifests, without file headers. Empty if they are the same. */
export function diffManifest(before: Manifest | undefined, after: Manifest | undefined): string {
  if (before?.kind === "Review" && after?.kind === "Review") return diffReview(before, after).join("\n");
  return diffYaml(manifestLines(before), manifestLines(after), MANIFEST_FORMAT).join("\n");
}

/** Goes tool by tool, so that unchanged tools are never rendered, and no line is matched with another tool's. */
function diffReview(before: Review, after: Review): string[] {
  const linesWithTools = (review: Review, tools: Review["spec"]["tools"]): string[] =>
    manifestLines({ ...review, spec: { ...review.spec, tools } });
  const linesWithoutTools = (review: Review): string[] =>
    linesWithTools(review, {}).filter((line) => line !== "  tools: {}");
  const bare: Review = { ...after, metadata: { name: after.metadata.name } };
  const toolLines = (review: Review, name: string): string[] => {
    const tool = ownValue(review.spec.tools, name);
    const lines = tool === undefined ? [] : linesWithTools(bare, { [name]: tool });
    return lines.slice(lines.indexOf("  tools:") + 1);
  };
  const hasChanged = (name: string): boolean =>
    canonicalize(ownValue(before.spec.tools, name)) !== canonicalize(ownValue(after.spec.tools, name));

  const names = [...new Set([...Object.keys(before.spec.tools), ...Object.keys(after.spec.tools)])].sort();
  const toolDiffs = names
    .filter(hasChanged)
    .flatMap((name) =>
      diffYaml(toolLines(before, name), toolLines(after, name), MANIFEST_FORMAT, ["spec", "tools"]),
    );
  return [...diffYaml(linesWithoutTools(before), linesWithoutTools(after), MANIFEST_FORMAT), ...toolDiffs];
}

function manifestLines(manifest: Manifest | undefined): string[] {
  return manifest === undefined ? [] : splitLines(renderManifest(manifest, "sorted"));
}

function splitLines(yaml: string): string[] {
  return yaml.replace(/\n$/, "").split("\n");
}

/** The lines of the diff. When both sides are part of a larger document, `parentKeys` lead to that part. */
function diffYaml(
  before: string[],
  after: string[],
  format: DiffFormat,
  parentKeys: string[] = [],
): string[] {
  const [oldKeysAt, newKeysAt] = [keyTracker(before, format), keyTracker(after, format)];
  return findHunks(before, after, format).flatMap((hunk) => {
    const firstChange = hunk.lines.findIndex((line) => !line.startsWith(" "));
    const keys = hunk.lines[firstChange]?.startsWith("-")
      ? oldKeysAt(hunk.oldStart - 1 + firstChange)
      : newKeysAt(hunk.newStart - 1 + firstChange);
    const header = format.header(hunk, [...parentKeys, ...keys]);
    return header === undefined ? hunk.lines : [header, ...hunk.lines];
  });
}

function findHunks(before: string[], after: string[], format: DiffFormat): StructuredPatchHunk[] {
  if (before.length === 0 && after.length === 0) return [];
  if (before.length === 0 || after.length === 0) return [replacementHunk(before, after, format)];
  const patch = structuredPatch("", "", `${before.join("\n")}\n`, `${after.join("\n")}\n`, "", "", {
    context: format.context,
    maxEditLength: format.maxEdits,
  });
  return patch?.hunks ?? [replacementHunk(before, after, format)];
}

/** One hunk that removes the old lines and adds the new ones, with no search for lines that could stay. */
function replacementHunk(before: string[], after: string[], format: DiffFormat): StructuredPatchHunk {
  const maxTrimmed = format.trimsReplacement ? Math.min(before.length, after.length) : 0;
  let [head, tail] = [0, 0];
  while (head < maxTrimmed && before[head] === after[head]) head++;
  while (head + tail < maxTrimmed && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const removed = before.slice(head, before.length - tail).map((line) => `-${line}`);
  const added = after.slice(head, after.length - tail).map((line) => `+${line}`);
  return {
    oldStart: head + 1,
    oldLines: removed.length,
    newStart: head + 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
}

/**
 * Returns a function that gives the keys that a line of YAML is nested under, judging by indentation. It reads
 * each line only once, so it must be asked for lines in ascending order.
 */
function keyTracker(lines: readonly string[], format: DiffFormat): (index: number) => string[] {
  // The last line read that was not blank, after the lines that it is nested under.
  const stack: { indent: number; key: string | undefined }[] = [];
  let next = 0;
  return (index) => {
    for (; next <= index; next++) {
      const line = lines[next] ?? "";
      const indent = line.search(/\S/);
      if (indent < 0) continue;
      while ((stack.at(-1)?.indent ?? -1) >= indent) stack.pop();
      stack.push({ indent, key: format.keyPattern.exec(line)?.[1] });
    }
    const isUnderLast = format.nestsBlankLines && lines[index]?.trim() === "";
    return (isUnderLast ? stack : stack.slice(0, -1)).flatMap(({ key }) => key ?? []);
  };
}
