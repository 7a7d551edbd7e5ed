// Replaces parts of a text, and finds where its lines and YAML nodes start and end.
import { isCollection, isNode, isPair, type Node } from "yaml";

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Splices must not overlap. Insertions at one place keep their order. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const parts: string[] = [];
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(text.slice(copied, splice.start), splice.text);
    copied = splice.end;
  }
  return parts.join("") + text.slice(copied);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The start of the next line, unless `offset` already starts one. The text ends with a line break. */
export function lineEnd(text: string, offset: number): number {
  return text.indexOf("\n", offset - 1) + 1;
}

export function startOffset(item: unknown): number {
  const node = isPair(item) ? item.key : item;
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}

/**
 * Where an item's last value ends. A block collection's own range is not used, as it includes comments below
 * it.
 */
export function endOffset(item: unknown): number {
  let node = item;
  while (isPair(node) || (isCollection(node) && !node.flow)) {
    node = isPair(node) ? (node.value ?? node.key) : node.items.at(-1);
  }
  return (node as Node).range?.[1] ?? 0;
}
