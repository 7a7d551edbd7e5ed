import { LRUCache } from "lru-cache";
import { memoize } from "../collections.ts";
import { digestOf } from "../digest.ts";
import { type JsonObject, ownValue } from "../json.ts";
import type { Grant, Review } from "../manifest/manifest.ts";

export function toolDigest(name: string, definition: JsonObject): string {
  return digestOf({ name, ...definition });
}

/** `toolDigests` are in the order of the tools' names. */
export function catalogDigest(toolDigests: string[]): string {
  return digestOf(toolDigests);
}

/**
 * The digest by which a Grant pins its Review. It leaves out `discovery`, the digest of the whole catalog, so
 * that a change to an unreviewed tool breaks no pin. It is memoized because a Review is large, and the same
 * object is used by many syncs.
 */
export const reviewDigest = memoize(({ spec: { discovery: _, ...spec } }: Review): string => digestOf(spec));

/**
 * The digests by which a Grant pins single tools, by tool. Each covers the tool's entry and the Review's fields that
 * apply to every tool, so that reviewing one tool moves no other's pin.
 */
export const toolPins = memoize(
  ({ spec: { discovery: _, tools, ...review } }: Review): ReadonlyMap<string, string> => {
    return new Map(
      Object.entries(tools).map(([name, entry]) => [name, digestOf({ ...review, name, entry })]),
    );
  },
);

/** Whether the Grant has `pins`, and lacks the current one for this tool. */
export function hasStalePin({ spec: { pins } }: Grant, review: Review, tool: string): boolean {
  return pins !== undefined && ownValue(pins, tool) !== toolPins(review).get(tool);
}

const contentDigest = memoize((object: JsonObject) => digestOf(object));

/**
 * Memoizes `compute` by the content of its argument, and keeps the `max` most recently used results. The key
 * is a digest that is computed here, never the one written in a Review. Otherwise the result for a
 * hand-edited definition could be cached under the digest of the real one.
 */
export function memoizeByDigest<T extends object>(
  max: number,
  compute: (object: JsonObject) => T,
): (object: JsonObject) => T {
  const cache = new LRUCache<string, T>({ max });
  return (object) => {
    const digest = contentDigest(object);
    const result = cache.get(digest) ?? compute(object);
    if (!cache.has(digest)) cache.set(digest, result);
    return result;
  };
}
