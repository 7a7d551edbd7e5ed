// Turns the difference between an old and a new value into splices of the YAML text that holds the old one.
// Rendering the whole document again would reformat lines that nobody asked to change.
import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isScalar, isSeq, type Pair, type YAMLMap, type YAMLSeq } from "yaml";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../../core/json.ts";
import { type AddedEntry, blockEntry, changeEntries, columnAt, flowYaml, type YamlText } from "./entries.ts";
import { endOffset, lineEnd, type Splice, startOffset } from "./splice.ts";

/** Undefined if the node cannot be patched and has to be replaced whole. */
type Patch = Splice[] | undefined;

/** These are written with a line for each entry, so that diffs are small and git can merge them. */
const BLOCK_FIELDS = ["definition", "pins"];

function scalarText(node: unknown): string | undefined {
  return isScalar(node) ? String(node.value) : undefined;
}

function replaceInline(source: YamlText, node: unknown, value: Json): Splice[] {
  const end = endOffset(node);
  const lineBreak = source.text[end - 1] === "\n" ? source.eol : "";
  return [{ start: startOffset(node), end, text: flowYaml(value) + lineBreak }];
}

function replacePair(source: YamlText, map: YAMLMap, pair: Pair, key: string, value: Json): Splice[] {
  const { text } = source;
  const old = text.slice(startOffset(pair.value), endOffset(pair));
  const wasInline = isCollection(pair.value) ? pair.value.flow : old !== "" && !old.includes("\n");
  if (map.flow || (wasInline && !BLOCK_FIELDS.includes(key))) return replaceInline(source, pair.value, value);
  const start = startOffset(pair);
  const entry = blockEntry(source, columnAt(text, start), { key, value }).trimStart();
  return [{ start, end: lineEnd(text, endOffset(pair)), text: entry }];
}

export function patchMap(source: YamlText, map: YAMLMap, before: JsonObject, after: JsonObject): Patch {
  const pairs = new Map(map.items.map((pair) => [scalarText(pair.key), pair]));
  const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  const removed = new Set<unknown>(gone.flatMap((key) => pairs.get(key) ?? []));
  if (removed.size === map.items.length) return undefined;

  const inner: Splice[][] = [];
  const added: AddedEntry[] = [];
  let follows: Pair | undefined;
  for (const [key, value] of Object.entries(after)) {
    const pair = pairs.get(key);
    follows = pair ?? follows;
    const old = ownValue(before, key);
    if (isDeepStrictEqual(old, value)) continue;
    if (pair === undefined) {
      added.push({ key, value, follows });
      continue;
    }
    // A tool's definition is replaced whole: its lists are ordered, so they cannot be patched as sets.
    const patch = key === "definition" ? undefined : patchNode(source, pair.value, old, value);
    inner.push(patch ?? replacePair(source, map, pair, key, value));
  }
  return [...inner.flat(), ...changeEntries(source, map, removed, added)];
}

function itemKey(item: Json): string {
  return String(isJsonObject(item) ? item.name : item);
}

/** A manifest's lists are sets. An item is matched by its text or, if it is a map, by its `name`. */
function patchSet(source: YamlText, list: YAMLSeq, before: Json[], after: Json[]): Patch {
  const earlier = new Map(before.map((item) => [itemKey(item), item]));
  const wanted = new Map(after.map((item) => [itemKey(item), item]));
  const inner: Splice[][] = [];
  const removed = new Set<unknown>();
  for (const node of list.items) {
    const name = scalarText(isMap(node) ? node.get("name", true) : node);
    if (name === undefined) return undefined;
    const [old, value] = [earlier.get(name), wanted.get(name)];
    if (value === undefined) removed.add(node);
    else if (!isDeepStrictEqual(old, value)) {
      inner.push(patchNode(source, node, old, value) ?? replaceInline(source, node, value));
    }
  }
  if (removed.size === list.items.length) return undefined;
  const added = after
    .filter((item) => !earlier.has(itemKey(item)))
    .map((value) => ({ value, follows: list.items.at(-1) }));
  return [...inner.flat(), ...changeEntries(source, list, removed, added)];
}

function patchNode(source: YamlText, node: unknown, before: Json | undefined, after: Json): Patch {
  if (isMap(node) && isJsonObject(before) && isJsonObject(after))
    return patchMap(source, node, before, after);
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
    return patchSet(source, node, before, after);
  return undefined;
}
