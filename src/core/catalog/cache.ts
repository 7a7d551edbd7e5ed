import { LRUCache } from "lru-cache";
import { digestOf } from "../digest.ts";
import type { JsonObject } from "../json.ts";
import { memoize } from "../memoize.ts";

const contentDigest = memoize((object: JsonObject) => digestOf(object));

/**
 * Computes once for each content, and remembers the `max` most recent. The digest is taken here and not
 * from a Review: a hand-edited definition must not leave its result behind under an honest digest.
 */
export function oncePerDigest<T extends object>(
  max: number,
  compute: (object: JsonObject) => T,
): (object: JsonObject) => T {
  const known = new LRUCache<string, T>({ max });
  return (object) => {
    const digest = contentDigest(object);
    const result = known.get(digest) ?? compute(object);
    if (!known.has(digest)) known.set(digest, result);
    return result;
  };
}
