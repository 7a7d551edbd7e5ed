// A pattern that RE2 cannot run is left to the upstream. Taking it out loosens its own schema, which
// would tighten a `not`, an `if` or a `oneOf` around it, so those give way too.
import type { JsonObject } from "../../json.ts";
import { objectOrEmpty, without } from "../values.ts";
import { conjoined } from "./expand.ts";
import { mapSubschemas } from "./keywords.ts";
import { linearPattern } from "./patterns.ts";

/** When the keyword has been loosened, the keywords that could then refuse a valid value. */
const GIVES_WAY = new Map([
  ["pattern", ["pattern"]],
  ["not", ["not"]],
  ["if", ["if", "then", "else"]],
  ["oneOf", ["oneOf"]],
  ["contains", ["maxContains"]],
]);

/** The patterns of one schema object that are left to the upstream. */
export function unrunnablePatterns({ pattern, patternProperties }: JsonObject): string[] {
  const patterns = [
    ...(typeof pattern === "string" ? [pattern] : []),
    ...Object.keys(objectOrEmpty(patternProperties)),
  ];
  return patterns.filter((one) => linearPattern(one) === undefined);
}

/** An expanded schema that accepts whatever this one does, and whose patterns all run. The same object, if they did. */
export function relaxed(original: JsonObject): JsonObject {
  const loosened = new Set<string | undefined>();
  let schema = mapSubschemas(original, (subschema, [keyword]) => {
    const result = relaxed(subschema);
    if (result !== subschema) loosened.add(keyword);
    return result;
  });
  const unrunnable = unrunnablePatterns(original);
  if (loosened.size === 0 && unrunnable.length === 0) return original;

  const { pattern, patternProperties, oneOf } = schema;
  if (typeof pattern === "string" && unrunnable.includes(pattern)) loosened.add("pattern");
  if (Object.keys(objectOrEmpty(patternProperties)).some((key) => unrunnable.includes(key))) {
    schema = without(schema, ["additionalProperties"]);
    schema.patternProperties = without(objectOrEmpty(patternProperties), unrunnable);
  }
  const dropped = [...GIVES_WAY].flatMap(([keyword, others]) => (loosened.has(keyword) ? others : []));
  schema = without(schema, [...dropped, "unevaluatedProperties", "unevaluatedItems"]);
  return oneOf !== undefined && loosened.has("oneOf") ? conjoined(schema, { anyOf: oneOf }) : schema;
}
