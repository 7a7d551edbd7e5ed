// Turns the difference between two values into splices of the text that the first was read from.
// Printing the document again would reflow lines that nobody asked to change.
import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isScalar, isSeq, type Pair, type YAMLMap, type YAMLSeq } from "yaml";
import { isJsonObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { type Addition, blockEntry, changeEntries, columnOf, type Source } from "./entries.ts";
import { flowYaml } from "./flow.ts";
import { endOf, lineEnd, type Splice, startOf } from "./splice.ts";

/** Nothing, if the node has to be replaced whole. */
type Patch = Splice[] | undefined;

function textOf(node: unknown): string | undefined {
  return isScalar(node) ? String(node.value) : undefined;
}

function replaceInline(source: Source, node: unknown, value: Json): Splice[] {
  const end = endOf(node);
  const lineBreak = source.text[end - 1] === "\n" ? source.eol : "";
  return [{ start: startOf(node), end, text: flowYaml(value) + lineBreak }];
}

function replacePair(source: Source, map: YAMLMap, pair: Pair, key: string, value: Json): Splice[] {
  const { text } = source;
  const old = text.slice(startOf(pair.value), endOf(pair));
  const wasInline = isCollection(pair.value) ? pair.value.flow : old !== "" && !old.includes("\n");
  if (map.flow || (wasInline && key !== "definition")) return replaceInline(source, pair.value, value);
  const start = startOf(pair);
  const entry = blockEntry(source, columnOf(text, start), { key, value }).trimStart();
  return [{ start, end: lineEnd(text, endOf(pair)), text: entry }];
}

export function patchMap(source: Source, map: YAMLMap, before: JsonObject, after: JsonObject): Patch {
  const pairs = new Map(map.items.map((pair) => [textOf(pair.key), pair]));
  const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  const removed = new Set<unknown>(gone.flatMap((key) => pairs.get(key) ?? []));
  if (removed.size === map.items.length) return undefined;

  const inner: Splice[][] = [];
  const added: Addition[] = [];
  let follows: Pair | undefined;
  for (const [key, value] of Object.entries(after)) {
    const pair = pairs.get(key);
    follows = pair ?? follows;
    const old = own(before, key);
    if (isDeepStrictEqual(old, value)) continue;
    if (pair === undefined) {
      added.push({ key, value, follows });
      continue;
    }
    // A definition is the upstream's text, and the order of its lists matters.
    const patch = key === "definition" ? undefined : patchNode(source, pair.value, old, value);
    inner.push(patch ?? replacePair(source, map, pair, key, value));
  }
  return [...inner.flat(), ...changeEntries(source, map, removed, added)];
}

function identity(item: Json): string {
  return String(isJsonObject(item) ? item.name : item);
}

/** The lists of a manifest are sets, whose items are known by their text or their `name`. */
function patchSet(source: Source, list: YAMLSeq, before: Json[], after: Json[]): Patch {
  const earlier = new Map(before.map((item) => [identity(item), item]));
  const wanted = new Map(after.map((item) => [identity(item), item]));
  const inner: Splice[][] = [];
  const removed = new Set<unknown>();
  for (const node of list.items) {
    const name = textOf(isMap(node) ? node.get("name", true) : node);
    if (name === undefined) return undefined;
    const [old, value] = [earlier.get(name), wanted.get(name)];
    if (value === undefined) removed.add(node);
    else if (!isDeepStrictEqual(old, value)) {
      inner.push(patchNode(source, node, old, value) ?? replaceInline(source, node, value));
    }
  }
  if (removed.size === list.items.length) return undefined;
  const added = after
    .filter((item) => !earlier.has(identity(item)))
    .map((value) => ({ value, follows: list.items.at(-1) }));
  return [...inner.flat(), ...changeEntries(source, list, removed, added)];
}

function patchNode(source: Source, node: unknown, before: Json | undefined, after: Json): Patch {
  if (isMap(node) && isJsonObject(before) && isJsonObject(after))
    return patchMap(source, node, before, after);
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
    return patchSet(source, node, before, after);
  return undefined;
}
