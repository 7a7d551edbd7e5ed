// Adapts a tool's input schema for the form library. The broker still validates the call against the
// original.
import { mapSubschemas } from "../../../core/catalog/schema/keywords.ts";
import { isRecursive } from "../../../core/catalog/schema/recursion.ts";
import { referenceTarget } from "../../../core/catalog/schema/references.ts";
import { isJsonObject, type Json, type JsonObject, mapValues, objectOrEmpty } from "../../../core/json.ts";
import { escapeBlock } from "../../../core/text/escape.ts";

/**
 * Patterns are dropped because the browser's regular expressions backtrack, so an upstream's pattern could
 * hang the page. `format` could make the form show a file chooser. A `default` goes in the description
 * instead.
 */
const DROPPED_KEYWORDS = new Set(["pattern", "patternProperties", "propertyNames", "format", "default"]);
const SUBSCHEMA_KEYWORDS = new Set(["items", "prefixItems", "additionalProperties", "allOf", "then", "else"]);

/**
 * Simplifies two uses of `anyOf`: "X or null", which is how many servers say "optional", becomes X, and a
 * choice of constants becomes an `enum`.
 */
function simplifyAnyOf(schema: JsonObject): JsonObject {
  const { anyOf, ...rest } = schema;
  if (!Array.isArray(anyOf)) return schema;
  const others = anyOf.filter(isJsonObject).filter(({ type }) => type !== "null");
  if (others.every((option) => "const" in option))
    return { ...rest, enum: others.map((one) => one.const ?? null) };
  return others.length === 1 ? { ...others[0], ...rest } : schema;
}

/** Puts the required properties first, and titles each with the name that a call would use. */
function adaptProperties(properties: JsonObject, required: unknown): JsonObject {
  const rank = (name: string): number => (Array.isArray(required) && required.includes(name) ? 0 : 1);
  const ordered = Object.entries(properties).sort(([a], [b]) => rank(a) - rank(b));
  return mapValues(Object.fromEntries(ordered), (one, name) => {
    const { const: constant, ...field } = isJsonObject(one) ? one : {};
    // The form fills in a `const` by itself, which is right only if it is required. An optional one becomes a
    // choice.
    const fixed: JsonObject =
      constant === undefined ? {} : rank(name) === 0 ? { const: constant } : { enum: [constant] };
    return adaptSubschema({ ...field, ...fixed, title: name });
  });
}

function adaptKeyword(value: Json, name: string, { required }: JsonObject): Json {
  if (name === "title") return escapeBlock(String(value));
  if (SUBSCHEMA_KEYWORDS.has(name))
    return Array.isArray(value) ? value.map(adaptSubschema) : adaptSubschema(value);
  if ((name === "anyOf" || name === "oneOf") && Array.isArray(value))
    return value
      .filter(isJsonObject)
      .map((option) => adaptSubschema({ title: alternativeTitle(option), ...option }));
  if (!isJsonObject(value)) return value;
  if (name === "properties") return adaptProperties(value, required);
  return name === "$defs" || name === "definitions" ? mapValues(value, adaptSubschema) : value;
}

function alternativeTitle({ const: constant, $ref, type, required }: JsonObject): string {
  if (Array.isArray(required) && required.length > 0) return `with ${required.join(", ")}`;
  return String(constant ?? type ?? $ref?.toString().split("/").at(-1) ?? "other");
}

function withoutReferences(root: JsonObject, written: JsonObject): JsonObject {
  const { $ref: _, ...schema } = mapSubschemas(written, (one) => withoutReferences(root, one));
  return referenceTarget(root, written)?.type === "object" ? { type: "object", ...schema } : schema;
}

/**
 * The form library follows some recursive `$ref`s until the page runs out of memory. So in a recursive schema, only a
 * `$ref` at the root is followed, and the others become fields that take any object, or any value.
 */
export function formSchema(schema: JsonObject): JsonObject {
  if (!isRecursive(schema)) return adaptKeywords(schema);
  return adaptKeywords(withoutReferences(schema, { ...referenceTarget(schema, schema), ...schema }));
}

function adaptKeywords(schema: JsonObject): JsonObject {
  const kept = Object.entries(schema).filter(([name]) => !DROPPED_KEYWORDS.has(name));
  return mapValues(Object.fromEntries(kept), (value, name) => adaptKeyword(value, name, schema));
}

function adaptSubschema(given: Json): Json {
  if (!isJsonObject(given)) return given;
  const schema = simplifyAnyOf(given);
  const { type, properties, description = "", default: defaultValue = null } = schema;
  return {
    // An object that names no properties accepts any, so let the user add them.
    ...(type === "object" &&
      Object.keys(objectOrEmpty(properties)).length === 0 && { additionalProperties: true }),
    ...adaptKeywords(schema),
    // A boolean becomes a drop-down list, since a checkbox cannot tell "false" from "left out".
    ...(type === "boolean" && { type: ["string", "boolean"], enum: [true, false] }),
    ...(defaultValue !== null && {
      description: `${description} Default: ${JSON.stringify(defaultValue)}`.trim(),
    }),
  };
}
