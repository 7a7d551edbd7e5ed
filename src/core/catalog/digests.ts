import { digestOf } from "../digest.ts";
import type { JsonObject } from "../json.ts";
import type { Review } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";

export function toolDigest(name: string, definition: JsonObject): string {
  return digestOf({ name, ...definition });
}

/**
 * `discovery` is left out, so that a change to a tool that nobody reviewed moves no pin. Remembered, since a
 * Review is large and outlives many syncs.
 */
export const reviewDigest = memoize(({ spec: { discovery: _, ...spec } }: Review): string => digestOf(spec));
