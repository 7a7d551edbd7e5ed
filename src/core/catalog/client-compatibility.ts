// Finds the parts of a tool definition that the official MCP clients cannot accept. They are left out of
// listings, because one such tool makes a client reject the whole list.

import { memoize } from "../collections.ts";
import { isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../json.ts";
import { eachValue, measureJson } from "./json-values.ts";
import { dialectOf } from "./schema/dialects.ts";
import { expandSchema } from "./schema/expand.ts";
import { SCHEMA_KEYWORDS } from "./schema/keywords.ts";
import { withoutLeftovers } from "./schema/leftovers.ts";
import { isClosed, schemaSummary } from "./schema/summary.ts";

const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
/**
 * The clients' Ajv either refuses these keywords, or registers them across all tools, where they can collide.
 */
const RESERVED_KEYWORDS = ["id", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$async"];
const FORMAT_LIMIT = /^format(Exclusive)?(Minimum|Maximum)$/;
/**
 * Ajv compiles a `$ref`'s target from inside the schema that names it, so a long cycle of definitions overflows a client's
 * stack. The sum of their depths bounds that. Both SDKs' clients compiled a sum of 600, and failed on 900.
 */
const MAX_DEFINITION_LEVELS = 400;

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
        value !== "#" &&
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
export const unlistedOutputReason = memoize((written: JsonObject): string | undefined => {
  const asWritten = expandSchema(written);
  const root =
    asWritten.kind === "expanded" && asWritten.leftovers.length > 0 ? withoutLeftovers(written) : written;
  const expansion = expandSchema(root);
  if (expansion.kind === "invalid") return `it ${expansion.problem}`;
  // These are behind a `$ref` that points outside the standard keywords, where nothing is rewritten.
  if (expansion.leftovers[0]) return `clients cannot compile its "${expansion.leftovers[0].keyword}"`;
  const dialect = dialectOf(root);
  if (dialect === "draft-04" || dialect === "unknown") return "clients do not know its dialect";
  const summary = schemaSummary(expansion.schema);
  const { types } = summary;
  const isObject =
    types === undefined ? isClosed(summary, "root") : types.length === 1 && types[0] === "object";
  if (!isObject) return "older clients take only an object";
  const definitions = Object.values(objectOrEmpty(expansion.schema.$defs));
  if (definitions.reduce((sum: number, one) => sum + measureJson(one).depth, 0) > MAX_DEFINITION_LEVELS)
    return "it is recursive, and has too many definitions for clients to compile";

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
