// Servers write schemas with leftovers of draft 3 and Swagger, and with their language's way of saying "nothing". The
// official SDKs pass these on, but validators and model providers refuse them. This rewrites those whose meaning is clear.
import {
  arrayOrEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
  objectOrEmpty,
} from "../../json.ts";
import { mapSubschemas, SCHEMA_KEYWORDS } from "./keywords.ts";

/** Draft 3's type of every value, and Swagger's type of an upload, which says nothing about JSON. */
const UNCHECKED_TYPES: readonly Json[] = ["any", "file"];
const DECIMAL = /^-?\d{1,15}(?:\.\d{1,15})?$/;

const isEmptyList = (value: Json): boolean => Array.isArray(value) && value.length === 0;
const isInvalid = ([keyword, value]: [string, Json]): boolean =>
  SCHEMA_KEYWORDS.get(keyword)?.fits(value) === false;

/** In draft 3, a property says itself that it is required. */
export function saysRequired(property: Json | undefined): boolean {
  return isJsonObject(property) && property.required === true;
}

function rewriteType(type: Json, schema: JsonObject): JsonObject | undefined {
  const members = [type].flat();
  if (members.some((member) => UNCHECKED_TYPES.includes(member))) return {};
  // In draft 3, a list of types may hold schemas.
  if (!Array.isArray(type) || !type.some(isJsonObject)) return undefined;
  const anyOf = type.map((member) => (isJsonObject(member) ? member : { type: member }));
  return schema.anyOf === undefined ? { anyOf } : undefined;
}

/** The keywords to write in place of one that has an invalid value. Undefined if its meaning is not clear. */
function rewriteKeyword(keyword: string, value: Json, schema: JsonObject): JsonObject | undefined {
  // Go and C# write what is unset as null, and PHP writes an empty map as `[]`. An empty `properties` has a meaning.
  const subschemas = SCHEMA_KEYWORDS.get(keyword)?.subschemas;
  if (keyword === "properties" && (value === null || isEmptyList(value))) return { properties: {} };
  if (value === null || (isEmptyList(value) && subschemas === "named")) return {};
  if (isEmptyList(value) && subschemas === "direct") return { [keyword]: {} };
  if (keyword === "required") return typeof value === "boolean" ? {} : undefined;
  if (keyword === "type") return rewriteType(value, schema);
  if (keyword === "dependencies" && isJsonObject(value))
    return { dependencies: mapValues(value, (needed) => (typeof needed === "string" ? [needed] : needed)) };
  if (subschemas === "named" && isJsonObject(value))
    return { [keyword]: mapValues(value, (one) => (isEmptyList(one) ? {} : one)) };
  // Swagger's annotations for Java hold bounds as text.
  return typeof value === "string" && DECIMAL.test(value) ? { [keyword]: Number(value) } : undefined;
}

/**
 * One schema object without its own leftovers, and the keywords that had them. What cannot be rewritten into something
 * valid stays as it is.
 */
export function rewriteLeftovers(written: JsonObject): { schema: JsonObject; keywords: string[] } {
  const keywords: string[] = [];
  const entries = Object.entries(written).flatMap(([keyword, value]): [string, Json][] => {
    const rewritten = isInvalid([keyword, value]) ? rewriteKeyword(keyword, value, written) : undefined;
    if (rewritten === undefined || Object.entries(rewritten).some(isInvalid)) return [[keyword, value]];
    keywords.push(keyword);
    return Object.entries(rewritten);
  });
  const schema = keywords.length === 0 ? written : Object.fromEntries(entries);
  const flagged = Object.entries(objectOrEmpty(schema.properties)).filter(([, one]) => saysRequired(one));
  if (flagged.length === 0 || !Array.isArray(schema.required ?? [])) return { schema, keywords };
  const required = [...new Set([...arrayOrEmpty(schema.required), ...flagged.map(([name]) => name)])];
  return { schema: { ...schema, required }, keywords };
}

/** The schema as it is listed: with the leftovers of all its subschemas rewritten. */
export function withoutLeftovers(written: JsonObject): JsonObject {
  return mapSubschemas(rewriteLeftovers(written).schema, withoutLeftovers);
}
