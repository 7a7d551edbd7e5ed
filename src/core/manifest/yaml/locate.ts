// Finds where in the text a field was written.
import { memoize } from "../../collections.ts";
import type { FieldPath } from "../diagnostics.ts";
import type { ParsedManifest } from "../parsed-file.ts";
import { positionLookup, type TextPosition } from "./decode.ts";
import { parseDocuments } from "./documents.ts";
import { buildTree, textAt, type YamlEntry, type YamlNode } from "./tree.ts";

/**
 * A list's items by their text or `name`. It is cached, so that locating every item of a long list takes
 * linear time.
 */
const itemsByName = memoize(
  (items: YamlNode[]) =>
    new Map(
      items.toReversed().map((item) => [item.type === "scalar" ? item.text : textAt(item, "name"), item]),
    ),
);

function childOf(node: YamlNode, step: string | number): YamlEntry | undefined {
  if (node.type === "map") return node.entries.get(String(step));
  if (node.type !== "list") return undefined;
  const item = typeof step === "number" ? node.items[step] : itemsByName(node.items).get(step);
  return item && { offset: item.offset, node: item };
}

/**
 * The offset that a diagnostic about this field points to: its value if that is a non-empty scalar, or else
 * its key.
 */
export function offsetOfEntry({ offset, node }: YamlEntry): number {
  return node.type === "scalar" && node.text !== "" ? node.offset : offset;
}

/** The offset of a field, or of its nearest ancestor if the field was not written. */
export function offsetOfField(root: YamlNode, path: FieldPath): number {
  let found: YamlEntry = { offset: root.offset, node: root };
  for (const step of path) {
    const child = childOf(found.node, step);
    if (child === undefined) break;
    found = child;
  }
  return offsetOfEntry(found);
}

type Reparsed = { root: YamlNode; positionOf(offset: number): TextPosition };

function reparse(text: string): Reparsed {
  const [document] = parseDocuments(text, []);
  const root = buildTree(document?.contents ?? null, { text, yamlErrors: [], aliasedValues: 0 });
  return { root, positionOf: positionLookup(text) };
}

/**
 * Returns a `locate` function that keeps only the document's text, to save memory, and parses it again on
 * demand. The tree is cached in a WeakRef, which lives at least until the current synchronous job ends. So
 * one compile parses each document at most once more, in whatever order it locates fields.
 */
export function lazyLocator(file: string, text: string, firstLine: number): ParsedManifest["locate"] {
  let cached: WeakRef<Reparsed> | undefined;
  return (path) => {
    const reparsed = cached?.deref() ?? reparse(text);
    cached = new WeakRef(reparsed);
    const { line, column } = reparsed.positionOf(offsetOfField(reparsed.root, path));
    return { file, line: firstLine + line - 1, column };
  };
}
