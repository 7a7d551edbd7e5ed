import type { JsonObject } from "../json.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import { eachValue } from "./values.ts";

/** Well past what can be reviewed, and well short of what overflows the stack of a serialiser. */
const DEEPEST_KEPT = 2 * FIXED_LIMITS.schemaDepth;
const LONE_SURROGATE = /\p{Cs}/u;

/** Why a tool has no RFC 8785 form, or would not come back from storage as it went in. */
export function defectOf(name: string, definition: JsonObject): string | undefined {
  const found = { deep: false, malformed: LONE_SURROGATE.test(name), infinite: false };
  eachValue(definition, (value, depth, key = "") => {
    found.deep ||= depth > DEEPEST_KEPT;
    found.malformed ||= LONE_SURROGATE.test(key) || (typeof value === "string" && LONE_SURROGATE.test(value));
    found.infinite ||= typeof value === "number" && !Number.isFinite(value);
  });
  if (found.deep)
    return `Its definition is nested deeper than the limit of ${FIXED_LIMITS.schemaDepth} levels.`;
  if (found.malformed) return "It has text that is not valid Unicode (a lone surrogate).";
  return found.infinite ? "It has a number that is too large for a 64-bit float." : undefined;
}
