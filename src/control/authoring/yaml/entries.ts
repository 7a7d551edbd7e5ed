// Adds and removes the entries of one YAML map or list, in the style that it is written in: block or flow.

import { isSeq, type YAMLMap, type YAMLSeq } from "yaml";
import { isJsonObject, type Json } from "../../../core/json.ts";
import { stringifyJson } from "../../../core/json-text.ts";
import { renderYaml } from "../../../core/manifest/render.ts";
import { invisibleCharacters } from "../../../core/text/escape.ts";
import { endOffset, lineEnd, lineStart, type Splice, startOffset } from "./splice.ts";

/** The text that is being edited, and how to write into it. */
export interface YamlText {
  /** Ends with a line break. */
  text: string;
  /** The line break that the file uses. */
  eol: string;
  /** Write every new value on one line. */
  oneLine: boolean;
}

export interface AddedEntry {
  /** Absent for a list item. */
  key?: string;
  value: Json;
  /**
   * The existing entry to insert it after, or undefined to insert it first. In flow style it always goes
   * last.
   */
  follows: unknown;
}

type Collection = YAMLMap | YAMLSeq;

/** Strings that need no quotes, unless YAML 1.1 would read them as a boolean or null. */
const PLAIN_SCALAR = /^[A-Za-z_]([\w./:-]*\w)?$/;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;

function flowString(value: string): string {
  if (PLAIN_SCALAR.test(value) && !KEYWORD.test(value)) return value;
  let text = JSON.stringify(value);
  for (const character of invisibleCharacters(text)) {
    text = text.replaceAll(character, `\\U${character.codePointAt(0)?.toString(16).padStart(8, "0")}`);
  }
  return text;
}

function flowPair(key: string, value: Json): string {
  return `${flowString(key)}: ${flowYaml(value)}`;
}

/** Renders a value in flow style on one line, so that its meaning does not depend on indentation. */
export function flowYaml(value: Json): string {
  if (typeof value === "string") return flowString(value);
  if (Array.isArray(value)) return `[${value.map(flowYaml).join(", ")}]`;
  if (!isJsonObject(value)) return stringifyJson(value);
  const pairs = Object.entries(value).map(([key, inner]) => flowPair(key, inner));
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

function flowEntry({ key, value }: Pick<AddedEntry, "key" | "value">): string {
  return key === undefined ? flowYaml(value) : flowPair(key, value);
}

/** Renders one entry of a block collection as whole lines, indented to `column`. */
export function blockEntry(
  source: YamlText,
  column: number,
  entry: Pick<AddedEntry, "key" | "value">,
): string {
  const { key, value } = entry;
  const indent = " ".repeat(column);
  const fields = isJsonObject(value) && key !== "definition" ? Object.entries(value) : [];
  if (key !== undefined && fields.length > 0) {
    // Rendered field by field to keep their order, since `renderYaml` would sort them.
    const lines = fields.map(([name, field]) => blockEntry(source, column + 2, { key: name, value: field }));
    return `${indent}${flowYaml(key)}:${source.eol}${lines.join("")}`;
  }
  const rendered =
    key === undefined || source.oneLine
      ? `${key === undefined ? "- " : ""}${flowEntry(entry)}`
      : renderYaml({ [key]: value }, "kept").replace(/\n$/, "");
  return rendered
    .split("\n")
    .map((line) => `${line === "" ? "" : indent}${line}${source.eol}`)
    .join("");
}

export function columnAt(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/**
 * Where the comment lines directly above a line start. They belong to its entry, so nothing goes in between.
 */
function startOfCommentsAbove(text: string, line: number): number {
  let start = line;
  while (start > 0 && /^ *#/.test(text.slice(lineStart(text, start - 1), start))) {
    start = lineStart(text, start - 1);
  }
  return start;
}

function changeBlock(
  source: YamlText,
  node: Collection,
  removed: Set<unknown>,
  added: AddedEntry[],
): Splice[] {
  const { text } = source;
  const first = isSeq(node) ? startOffset(node) : startOffset(node.items[0]);
  const column = columnAt(text, first);
  const top = startOfCommentsAbove(text, lineStart(text, first));
  // In a map that is a list item, the first key shares its line with the dash, so no line can go before it.
  const opensLine = text.slice(first - column, first).trim() === "";
  const removals = [...removed].map((item) => ({
    start: lineStart(text, startOffset(item)),
    end: lineEnd(text, endOffset(item)),
    text: "",
  }));
  const insertions = added.map((addition) => {
    const follows = addition.follows ?? (opensLine ? undefined : node.items.at(-1));
    const at = follows === undefined ? top : lineEnd(text, endOffset(follows));
    return { start: at, end: at, text: blockEntry(source, column, addition) };
  });
  return [...removals, ...insertions];
}

function changeFlow(
  { text }: YamlText,
  node: Collection,
  removed: Set<unknown>,
  added: AddedEntry[],
): Splice[] {
  const items: unknown[] = node.items;
  const lastKept = items.findLastIndex((item) => !removed.has(item));
  const splices = items.flatMap((item, index): Splice[] => {
    if (!removed.has(item)) return [];
    const end = endOffset(item);
    const previous = index > lastKept ? endOffset(items[index - 1]) : undefined;
    // At the end of the list, the comma to remove is the one before the item.
    if (previous !== undefined && /^\s*,\s*$/.test(text.slice(previous, startOffset(item)))) {
      return [{ start: previous, end, text: "" }];
    }
    // A comment needs the space before it.
    const comma = /\s*,(\s*(?![\s#]))?/y;
    comma.lastIndex = end;
    return [{ start: startOffset(item), end: comma.test(text) ? comma.lastIndex : end, text: "" }];
  });
  const at = endOffset(items[lastKept]);
  return [...splices, { start: at, end: at, text: added.map((entry) => `, ${flowEntry(entry)}`).join("") }];
}

/** Returns the splices that remove and add these entries. At least one existing entry must stay. */
export function changeEntries(
  source: YamlText,
  node: Collection,
  removed: Set<unknown>,
  added: AddedEntry[],
): Splice[] {
  return (node.flow ? changeFlow : changeBlock)(source, node, removed, added);
}
