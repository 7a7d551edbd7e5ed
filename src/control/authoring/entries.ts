// Adds and removes the entries of one written collection, in the style that it was written in.
import { isSeq, type YAMLMap, type YAMLSeq } from "yaml";
import { isJsonObject, type Json } from "../../core/json.ts";
import { renderYaml } from "../../core/manifest/render.ts";
import { flowPair, flowYaml } from "./flow.ts";
import { endOf, lineEnd, lineStart, type Splice, startOf } from "./splice.ts";

export interface Source {
  /** Ends with a line break. */
  text: string;
  eol: string;
  /** Write every new value on one line. */
  oneLine: boolean;
}

export interface Addition {
  /** Absent for a list item. */
  key?: string;
  value: Json;
  /** The written entry that it follows; absent to come first. */
  follows: unknown;
}

type Collection = YAMLMap | YAMLSeq;

function inFlow({ key, value }: Pick<Addition, "key" | "value">): string {
  return key === undefined ? flowYaml(value) : flowPair(key, value);
}

/** Whole lines for one entry of a block collection. */
export function blockEntry(source: Source, column: number, entry: Pick<Addition, "key" | "value">): string {
  const { key, value } = entry;
  const indent = " ".repeat(column);
  const fields = isJsonObject(value) && key !== "definition" ? Object.entries(value) : [];
  if (key !== undefined && fields.length > 0) {
    // Field by field, since `renderYaml` would sort them.
    const lines = fields.map(([name, field]) => blockEntry(source, column + 2, { key: name, value: field }));
    return `${indent}${flowYaml(key)}:${source.eol}${lines.join("")}`;
  }
  const rendered =
    key === undefined || source.oneLine
      ? `${key === undefined ? "- " : ""}${inFlow(entry)}`
      : renderYaml({ [key]: value }).replace(/\n$/, "");
  return rendered
    .split("\n")
    .map((line) => `${line === "" ? "" : indent}${line}${source.eol}`)
    .join("");
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** Comment lines directly above an entry belong to it. */
function aboveComments(text: string, line: number): number {
  let start = line;
  while (start > 0 && /^ *#/.test(text.slice(lineStart(text, start - 1), start))) {
    start = lineStart(text, start - 1);
  }
  return start;
}

function changeBlock(source: Source, node: Collection, removed: Set<unknown>, added: Addition[]): Splice[] {
  const { text } = source;
  const first = isSeq(node) ? startOf(node) : startOf(node.items[0]);
  const column = columnOf(text, first);
  const top = aboveComments(text, lineStart(text, first));
  // The first key of a list item shares its line with the dash.
  const opensLine = text.slice(first - column, first).trim() === "";
  const removals = [...removed].map((item) => ({
    start: lineStart(text, startOf(item)),
    end: lineEnd(text, endOf(item)),
    text: "",
  }));
  const insertions = added.map((addition) => {
    const follows = addition.follows ?? (opensLine ? undefined : node.items.at(-1));
    const at = follows === undefined ? top : lineEnd(text, endOf(follows));
    return { start: at, end: at, text: blockEntry(source, column, addition) };
  });
  return [...removals, ...insertions];
}

function changeFlow({ text }: Source, node: Collection, removed: Set<unknown>, added: Addition[]): Splice[] {
  const items: unknown[] = node.items;
  const lastKept = items.findLastIndex((item) => !removed.has(item));
  const splices = items.flatMap((item, index): Splice[] => {
    if (!removed.has(item)) return [];
    const end = endOf(item);
    const previous = index > lastKept ? endOf(items[index - 1]) : undefined;
    // At the end of the list, the comma to go is the one before the item.
    if (previous !== undefined && /^\s*,\s*$/.test(text.slice(previous, startOf(item)))) {
      return [{ start: previous, end, text: "" }];
    }
    const comma = /\s*,\s*/y;
    comma.lastIndex = end;
    return [{ start: startOf(item), end: comma.test(text) ? comma.lastIndex : end, text: "" }];
  });
  const at = endOf(items[lastKept]);
  return [...splices, { start: at, end: at, text: added.map((entry) => `, ${inFlow(entry)}`).join("") }];
}

/** At least one written entry must stay. */
export function changeEntries(
  source: Source,
  node: Collection,
  removed: Set<unknown>,
  added: Addition[],
): Splice[] {
  return (node.flow ? changeFlow : changeBlock)(source, node, removed, added);
}
