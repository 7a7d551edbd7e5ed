// One odd tool makes a client reject the whole list. This is what the official clients cannot take.
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { memoize } from "../memoize.ts";
import { dialectOf } from "./schema/dialects.ts";
import { expandSchema } from "./schema/expand.ts";
import { KEYWORDS } from "./schema/keywords.ts";
import { shapeOf } from "./schema/shape.ts";
import { eachValue, objectOrEmpty } from "./values.ts";

const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
/** Their Ajv refuses these, or registers them for all tools at once, where they collide. */
const RESERVED = ["id", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$async"];
const FORMAT_LIMIT = /^format(Exclusive)?(Minimum|Maximum)$/;

export function isWellFormedAnnotation(name: string, value: Json): boolean {
  if (name === "title") return typeof value === "string";
  return !HINTS.includes(name) || typeof value === "boolean";
}

function isPattern(pattern: string): boolean {
  try {
    return new RegExp(pattern, "u").unicode;
  } catch {
    return false;
  }
}

function breaksAjv(keyword: string, value: Json, schema: JsonObject, takesTuples: boolean): boolean {
  if (RESERVED.includes(keyword) || FORMAT_LIMIT.test(keyword)) return true;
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
      return typeof value === "string" && !isPattern(value);
    case "patternProperties":
      return !Object.keys(objectOrEmpty(value)).every(isPattern);
    case "$ref":
      return (
        typeof value === "string" &&
        !(value.startsWith("#/") && /^(?:[^%#]|%[0-7][\da-f])*$/i.test(value.slice(1)))
      );
    default:
      return false;
  }
}

/** Why an `outputSchema` is left out of listings. The broker checks results against it all the same. */
export const whyOutputIsUnlisted = memoize((root: JsonObject): string | undefined => {
  const expansion = expandSchema(root);
  if (expansion.kind === "invalid") return `it ${expansion.problem}`;
  const dialect = dialectOf(root);
  if (dialect === "draft-04" || dialect === "unknown") return "clients do not know its dialect";
  const { types, openness } = shapeOf(expansion.schema);
  const isObject = types === undefined ? openness === "closed" : types.length === 1 && types[0] === "object";
  if (!isObject) return "older clients take only an object";

  // Ajv also looks below keywords that it does not know, so every object is taken for a schema here.
  let broken: string | undefined;
  const maps = new Set<Json>();
  eachValue(root, (schema) => {
    if (!isJsonObject(schema) || maps.has(schema)) return;
    for (const [keyword, value] of Object.entries(schema)) {
      const isData = ["default", "const", "enum", "examples"].includes(keyword);
      if (isData) eachValue(value, (inner) => objectOrEmpty(inner).$id ?? maps.add(inner));
      if (KEYWORDS.get(keyword)?.holds === "named" || keyword === "dependentRequired") maps.add(value);
      const isDropped = schema === root && keyword === "$id";
      if (!isDropped && breaksAjv(keyword, value, schema, dialect !== "2020-12")) broken ??= keyword;
    }
  });
  return broken === undefined ? undefined : `clients cannot compile its "${broken}"`;
});
