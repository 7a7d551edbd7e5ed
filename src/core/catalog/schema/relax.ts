// Removes the patterns that RE2 cannot run, and leaves them for the upstream to check. Removing one makes its
// subschema accept more, which could make an enclosing `not`, `if` or `oneOf` refuse a valid value, so those
// are removed or weakened too.
import type { JsonObject } from "../../json.ts";
import { objectOrEmpty } from "../../json.ts";
import { omitKeys } from "../json-values.ts";
import { intersectSchemas } from "./expand.ts";
import { mapSubschemas } from "./keywords.ts";
import { linearPattern } from "./patterns.ts";

/**
 * For each keyword that may have been loosened, the keywords to drop because they could then refuse a valid
 * value.
 */
const DROPPED_WHEN_LOOSENED = new Map([
  ["pattern", ["pattern"]],
  ["not", ["not"]],
  ["if", ["if", "then", "else"]],
  ["oneOf", ["oneOf"]],
  ["contains", ["maxContains"]],
]);

/** The patterns in one schema object, not counting its subschemas, that RE2 cannot run. */
export function unrunnablePatterns({ pattern, patternProperties }: JsonObject): string[] {
  const patterns = [
    ...(typeof pattern === "string" ? [pattern] : []),
    ...Object.keys(objectOrEmpty(patternProperties)),
  ];
  return patterns.filter((one) => linearPattern(one) === undefined);
}

/** Returns `original` itself if nothing in it is loosened. */
function relax(original: JsonObject, linksAreLoosened: boolean): JsonObject {
  if (original.$ref !== undefined && linksAreLoosened) return { ...original };
  const loosened = new Set<string | undefined>();
  let schema = mapSubschemas(original, (subschema, [keyword]) => {
    const result = relax(subschema, linksAreLoosened);
    if (result !== subschema) loosened.add(keyword);
    return result;
  });
  const unrunnable = unrunnablePatterns(original);
  if (loosened.size === 0 && unrunnable.length === 0) return original;

  const { pattern, patternProperties, oneOf } = schema;
  if (typeof pattern === "string" && unrunnable.includes(pattern)) loosened.add("pattern");
  if (Object.keys(objectOrEmpty(patternProperties)).some((key) => unrunnable.includes(key))) {
    schema = omitKeys(schema, ["additionalProperties"]);
    schema.patternProperties = omitKeys(objectOrEmpty(patternProperties), unrunnable);
  }
  const dropped = [...DROPPED_WHEN_LOOSENED].flatMap(([keyword, others]) =>
    loosened.has(keyword) ? others : [],
  );
  schema = omitKeys(schema, [...dropped, "unevaluatedProperties", "unevaluatedItems"]);
  return oneOf !== undefined && loosened.has("oneOf") ? intersectSchemas(schema, { anyOf: oneOf }) : schema;
}

/**
 * Returns an expanded schema that accepts at least what `original` does, and has only patterns that RE2 can
 * run. If a recursive schema has others, any of its links is taken to lead to one.
 */
export function relaxSchema(original: JsonObject): JsonObject {
  return relax(original, false) === original ? original : relax(original, true);
}
