import { memoize } from "../../memoize.ts";
import type { Path } from "../finding.ts";
import type { Declared } from "../parsed.ts";
import { documentsOf } from "./documents.ts";
import { type Position, positionsIn } from "./source.ts";
import { buildTree, type Entry, type Node, textAt } from "./tree.ts";

/** Made on first use, so that locating every item of a long list stays linear. */
const itemsByName = memoize(
  (items: Node[]) =>
    new Map(
      items.toReversed().map((item) => [item.type === "scalar" ? item.text : textAt(item, "name"), item]),
    ),
);

function childOf(node: Node, step: string | number): Entry | undefined {
  if (node.type === "map") return node.entries.get(String(step));
  if (node.type !== "list") return undefined;
  const item = typeof step === "number" ? node.items[step] : itemsByName(node.items).get(step);
  return item && { offset: item.offset, node: item };
}

/** Where to point for a field: at its value if that is a scalar, else at its key. */
export function offsetOfEntry({ offset, node }: Entry): number {
  return node.type === "scalar" && node.text !== "" ? node.offset : offset;
}

/** The place of a field, or of its nearest ancestor that was written. */
export function offsetOf(root: Node, path: Path): number {
  let found: Entry = { offset: root.offset, node: root };
  for (const step of path) {
    const child = childOf(found.node, step);
    if (child === undefined) break;
    found = child;
  }
  return offsetOfEntry(found);
}

type Reparsed = { root: Node; positionOf(offset: number): Position };

function reparse(text: string): Reparsed {
  const [document] = documentsOf(text, []);
  const root = buildTree(document?.contents ?? null, { text, problems: [], aliased: 0 });
  return { root, positionOf: positionsIn(text) };
}

/**
 * Keeps only a document's text, and parses it again when asked. A weak reference holds until the current
 * job ends, so one compile parses each document at most once more, in whatever order it asks.
 */
export function lazyLocator(file: string, text: string, firstLine: number): Declared["locate"] {
  let cached: WeakRef<Reparsed> | undefined;
  return (path) => {
    const reparsed = cached?.deref() ?? reparse(text);
    cached = new WeakRef(reparsed);
    const { line, column } = reparsed.positionOf(offsetOf(reparsed.root, path));
    return { file, line: firstLine + line - 1, column };
  };
}
