// Builds a tree from a YAML document, with aliases and merge keys resolved. Each value keeps its offset and
// its original spelling.
import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { formatCount } from "../../text/format.ts";
import { isSafeToQuote, type OffsetDiagnostic } from "../diagnostics.ts";
import { MAX_YAML_DEPTH, TOO_DEEP } from "./documents.ts";

/**
 * How many values the aliases of one file may expand to. A text counts as one more for each 100 characters.
 */
const MAX_ALIASED_VALUES = 100_000;

const NOT_A_KEY = "A key must be text. If this is a {{ placeholder }}, fill it in or put it in quotes.";

/**
 * `size` and `depth` are what the value would have with its aliases expanded. They are computed without
 * expanding anything, so that an alias bomb is rejected cheaply.
 */
type Measured = { offset: number; size: number; depth: number };
export type ScalarNode = Measured & {
  type: "scalar";
  /** The text as it was written, with quotes removed and escapes decoded. */
  text: string;
  /** The value with the type that YAML gives it. */
  value: unknown;
  /** Set if the scalar is unquoted: whether it takes one line or several. */
  plain?: "line" | "lines";
};
type ListNode = Measured & { type: "list"; items: YamlNode[] };
export type MapNode = Measured & { type: "map"; entries: Map<string, YamlEntry> };
/** A value in a map or a list. `offset` is that of its key, or of the item itself in a list. */
export type YamlEntry = { offset: number; node: YamlNode };
/** An "invalid" node replaces a value whose error has been reported already. */
export type YamlNode = ScalarNode | ListNode | MapNode | (Measured & { type: "invalid" });

/** The state that the documents of one file share while they are parsed. */
export interface FileParseState {
  text: string;
  yamlErrors: OffsetDiagnostic[];
  /** How many values the aliases seen so far expand to. */
  aliasedValues: number;
}
/** An anchor is "open" while its own value is being built, which is how a circular alias is detected. */
type BuildState = { source: FileParseState; anchors: Map<string, YamlNode | "open"> };

export function buildTree(contents: ParsedNode | null, source: FileParseState): YamlNode {
  return build(contents, 0, { source, anchors: new Map() });
}

function invalidNode(offset: number): YamlNode {
  return { type: "invalid", offset, size: 1, depth: 0 };
}

function reject({ source }: BuildState, offset: number, code: string, message: string): YamlNode {
  source.yamlErrors.push({ offset, code, message });
  return invalidNode(offset);
}

function build(parsed: ParsedNode | null, parentOffset: number, state: BuildState): YamlNode {
  if (parsed === null)
    return { type: "scalar", offset: parentOffset, size: 1, depth: 0, text: "", value: null };
  const offset = parsed.range[0];
  if (isAlias(parsed)) return resolveAlias(parsed, state);
  if (parsed.anchor) state.anchors.set(parsed.anchor, "open");
  let node: YamlNode;
  if (isScalar(parsed)) node = buildScalar(parsed, state);
  else if (isMap(parsed)) node = buildMap(parsed, state);
  else {
    const items = parsed.items.map((item) => build(item, offset, state));
    node = { type: "list", items, ...measure(offset, items) };
  }
  if (node.depth > MAX_YAML_DEPTH) node = reject(state, offset, "limit_exceeded", TOO_DEEP);
  if (parsed.anchor) state.anchors.set(parsed.anchor, node);
  return node;
}

function measure(offset: number, children: YamlNode[]): Measured {
  const measured = { offset, size: 1, depth: 1 };
  for (const { size, depth } of children) {
    measured.size += size;
    measured.depth = Math.max(measured.depth, depth + 1);
  }
  return measured;
}

function buildScalar({ source: text, value, range, type }: Scalar.Parsed, state: BuildState): YamlNode {
  const [offset, end] = range;
  if (/\p{Cs}/u.test(text)) {
    return reject(
      state,
      offset,
      "encoding",
      "An escape here is half of a surrogate pair. Write the whole character.",
    );
  }
  const node: ScalarNode = {
    type: "scalar",
    offset,
    size: 1 + Math.floor(text.length / 100),
    depth: 0,
    text,
    value,
  };
  if (type === "PLAIN") node.plain = state.source.text.slice(offset, end).includes("\n") ? "lines" : "line";
  return node;
}

function resolveAlias(alias: Alias.Parsed, state: BuildState): YamlNode {
  const { source, anchors } = state;
  const [offset] = alias.range;
  const target = anchors.get(alias.source);
  if (target === undefined) {
    const message =
      "No anchor of this name comes earlier in the document. If this is text that starts with *, put it in quotes.";
    return reject(state, offset, "invalid_alias", message);
  }
  if (target === "open")
    return reject(
      state,
      offset,
      "invalid_alias",
      "This alias is inside the value that it stands for. Move it out.",
    );
  if (source.aliasedValues > MAX_ALIASED_VALUES) return invalidNode(offset);
  source.aliasedValues += target.size;
  if (source.aliasedValues <= MAX_ALIASED_VALUES) return { ...target, offset };
  const message = `The aliases of this file stand for over ${formatCount(MAX_ALIASED_VALUES, "value")}. Use fewer, or split the file.`;
  return reject(state, offset, "limit_exceeded", message);
}

function duplicateKeyMessage(key: string): string {
  const advice = ["apiVersion", "kind", "metadata", "spec"].includes(key)
    ? "Keep one, or put --- between two manifests."
    : "Keep one.";
  return `${isSafeToQuote(key) ? `The key "${key}"` : "This key"} is in this map twice. ${advice}`;
}

function buildMap(map: YAMLMap.Parsed, state: BuildState): YamlNode {
  const entries = new Map<string, YamlEntry>();
  const children: YamlNode[] = [];
  let merged: YamlNode | undefined;
  let allKeysValid = true;
  for (const pair of map.items) {
    const key = build(pair.key, map.range[0], state);
    const node = build(pair.value, key.offset, state);
    children.push(key, node);
    if (key.type !== "scalar") {
      if (key.type !== "invalid") reject(state, key.offset, "syntax", NOT_A_KEY);
      allKeysValid = false;
      continue;
    }
    const isMergeKey = key.text === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN";
    if (isMergeKey ? merged : entries.has(key.text))
      reject(state, key.offset, "duplicate_key", duplicateKeyMessage(key.text));
    else if (isMergeKey) merged = node;
    else entries.set(key.text, { offset: key.offset, node });
  }
  if (!allKeysValid || merged?.type === "invalid") return invalidNode(map.range[0]);
  if (merged) merge(merged, entries, state);
  return { type: "map", entries, ...measure(map.range[0], children) };
}

/** A map's own keys win over merged ones, and an earlier merged map over a later one. */
function merge(merged: YamlNode, entries: Map<string, YamlEntry>, state: BuildState): void {
  for (const node of merged.type === "list" ? merged.items : [merged]) {
    if (node.type === "map") {
      for (const [key, entry] of node.entries) if (!entries.has(key)) entries.set(key, entry);
    } else if (node.type !== "invalid") {
      reject(
        state,
        node.offset,
        "invalid_alias",
        "<< merges a map or a list of maps. Give it one, such as *defaults.",
      );
    }
  }
}

/** The text of a map's field, or undefined if the field is missing, null or not a scalar. */
export function textAt(node: YamlNode | undefined, key: string): string | undefined {
  const field = node?.type === "map" ? node.entries.get(key)?.node : undefined;
  return field?.type === "scalar" && field.value !== null ? field.text : undefined;
}

/** False for a document that is empty, or that is invalid as a whole. */
export function hasContent(root: YamlNode): boolean {
  return root.type === "scalar" ? root.value !== null || root.text !== "" : root.type !== "invalid";
}
