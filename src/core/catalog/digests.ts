import { digestOf } from "../digest.ts";
import type { JsonObject } from "../json.ts";
import type { Review } from "../manifest/manifest.ts";

export function toolDigest(name: string, definition: JsonObject): string {
  return digestOf({ name, ...definition });
}

/** `discovery` is left out, so that a change to a tool that nobody reviewed moves no pin. */
export function reviewDigest(review: Review): string {
  const { discovery: _, ...spec } = review.spec;
  return digestOf(spec);
}
