// Finds the parts of a tool definition that the official MCP clients cannot accept. They are left out of
// listings, because one such tool makes a client reject the whole list.

import { memoize } from "../collections.ts";
import { isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../json.ts";
import { eachValue } from "./json-values.ts";
import { dialectOf } from "./schema/dialects.ts";
import { expandSchema } from "./schema/expand.ts";
import { SCHEMA_KEYWORDS } from "./schema/keywords.ts";
import { schemaSummary } from "./schema/summary.ts";

const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
/**
 * The clients' Ajv either refuses these keywords, or registers them across all tools, where they can collide.
 */
const RESERVED_KEYWORDS = ["id", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$async"];
const FORMAT_LIMIT = /^format(Exclusive)?(Minimum|Maximum)$/;

export function isWellFormedAnnotation(name: string, value: Json): boolean {
  if (name === "title") return typeof value === "string";
  return !HINTS.includes(name) || typeof value === "boolean";
}

function isValidRegExp(pattern: string): boolean {
  try {
    return new RegExp(pattern, "u").unicode;
  } catch {
    return false;
  }
}

function breaksAjv(keyword: string, value: Json, schema: JsonObject, takesTuples: boolean): boolean {
  if (RESERVED_KEYWORDS.includes(keyword) || FORMAT_LIMIT.test(keyword)) return true;
  switch (keyword) {
    case "nullable":
      return (
        schema.type === undefined ||
        (value !== true && (value !== false || [schema.type].flat().includes("null")))
      );
    case "exclusiveMinimum":
    case "exclusiveMaximum":
      return typeof value !== "number";
    case "format":
      return typeof value !== "string";
    case "enum":
      return Array.isArray(value) && value.length === 0;
    case "items":
      return Array.isArray(value) && !takesTuples;
    case "pattern":
      return typeof value === "string" && !isValidRegExp(value);
    case "patternProperties":
      return !Object.keys(objectOrEmpty(value)).every(isValidRegExp);
    case "$ref":
      return (
        typeof value === "string" &&
        !(value.startsWith("#/") && /^(?:[^%#]|%[0-7][\da-f])*$/i.test(value.slice(1)))
      );
    default:
      return false;
  }
}

/**
 * Says why clients would reject this `outputSchema`, or returns undefined if they accept it. Such a schema is
 * left out of listings, but the broker still checks results against it.
 */
export const unlistedOutputReason = memoize((root: JsonObject): string | undefined => {
  const expansion = expandSchema(root);
  if (expansion.kind === "invalid") return `it ${expansion.problem}`;
  const dialect = dialectOf(root);
  if (dialect === "draft-04" || dialect === "unknown") return "clients do not know its dialect";
  const { types, openness } = schemaSummary(expansion.schema);
  const isObject = types === undefined ? openness === "closed" : types.length === 1 && types[0] === "object";
  if (!isObject) return "older clients take only an object";

  // Ajv also looks inside keywords that it does not know, so every object is treated as a schema here. The
  // exceptions are maps of names, such as `properties`, and data without an `$id`, such as a `default`.
  let brokenKeyword: string | undefined;
  const nonSchemas = new Set<Json>();
  eachValue(root, (schema) => {
    if (!isJsonObject(schema) || nonSchemas.has(schema)) return;
    for (const [keyword, value] of Object.entries(schema)) {
      const isData = ["default", "const", "enum", "examples"].includes(keyword);
      if (isData) eachValue(value, (inner) => objectOrEmpty(inner).$id ?? nonSchemas.add(inner));
      if (SCHEMA_KEYWORDS.get(keyword)?.subschemas === "named" || keyword === "dependentRequired")
        nonSchemas.add(value);
      const isDropped = schema === root && keyword === "$id";
      if (!isDropped && breaksAjv(keyword, value, schema, dialect !== "2020-12")) brokenKeyword ??= keyword;
    }
  });
  return brokenKeyword === undefined ? undefined : `clients cannot compile its "${brokenKeyword}"`;
});
