import { LRUCache } from "lru-cache";
import { digestOf } from "../digest.ts";
import type { JsonObject } from "../json.ts";

/** Computes once for each object, and remembers for as long as the object lives. */
export function oncePerObject<T>(compute: (object: JsonObject) => T): (object: JsonObject) => T {
  const known = new WeakMap<JsonObject, T>();
  return (object) => {
    if (!known.has(object)) known.set(object, compute(object));
    return known.get(object) as T;
  };
}

const contentDigest = oncePerObject(digestOf);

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
