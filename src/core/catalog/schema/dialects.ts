// Translates every JSON Schema dialect to 2020-12, so that validation, the search for undeclared arguments
// and the paths of argument rules all read a schema in the same way.
import type { JsonObject } from "../../json.ts";
import { SCHEMA_KEYWORDS } from "./keywords.ts";

export type Dialect = "draft-04" | "draft-07" | "2019-09" | "2020-12" | "unknown";

const DIALECT_URI = /^https?:\/\/json-schema\.org\/(draft-0[467]|draft\/2019-09|draft\/2020-12)\/schema#?$/;
const DIALECTS = new Map<string | undefined, Dialect>([
  ["draft-04", "draft-04"],
  ["draft-06", "draft-07"],
  ["draft-07", "draft-07"],
  ["draft/2019-09", "2019-09"],
  ["draft/2020-12", "2020-12"],
]);

const NOT_ASSERTIONS = ["$ref", "$schema", "$defs", "definitions", "additionalItems"];
const SINCE_2019 = [
  "dependentRequired",
  "dependentSchemas",
  "minContains",
  "maxContains",
  "unevaluatedItems",
  "unevaluatedProperties",
];
const IGNORED_KEYWORDS: Record<Dialect, ReadonlySet<string>> = {
  "draft-04": new Set([...NOT_ASSERTIONS, ...SINCE_2019, "prefixItems"]),
  "draft-07": new Set([...NOT_ASSERTIONS, ...SINCE_2019, "prefixItems"]),
  "2019-09": new Set([...NOT_ASSERTIONS, "prefixItems"]),
  "2020-12": new Set(NOT_ASSERTIONS),
  unknown: new Set(NOT_ASSERTIONS),
};

/** The dialect that `$schema` names. MCP makes 2020-12 the default. */
export function dialectOf(root: JsonObject): Dialect {
  if (typeof root.$schema !== "string") return "2020-12";
  return DIALECTS.get(DIALECT_URI.exec(root.$schema)?.[1]) ?? "unknown";
}

/**
 * In draft-04, `exclusiveMinimum` and `exclusiveMaximum` are flags. In later dialects they hold the bound
 * itself.
 */
function translateBound(schema: JsonObject, inclusive: string, exclusive: string): void {
  const bound = schema[inclusive];
  if (schema[exclusive] === true && bound !== undefined) schema[exclusive] = bound;
  else if (typeof schema[exclusive] === "boolean") delete schema[exclusive];
}

/**
 * The validation keywords of one schema object, translated to 2020-12. All others are dropped, because Ajv
 * gives its own meanings to `$async`, `id` and `nullable`. An older form that is unambiguous, such as a list
 * in `items`, is translated whichever dialect the schema claims.
 */
export function translateAssertions(written: JsonObject, dialect: Dialect): JsonObject {
  const schema = Object.fromEntries(
    Object.entries(written).filter(
      ([keyword]) => SCHEMA_KEYWORDS.has(keyword) && !IGNORED_KEYWORDS[dialect].has(keyword),
    ),
  );
  if (Array.isArray(written.items)) {
    if (written.items.length > 0) schema.prefixItems = written.items;
    if (written.additionalItems === undefined) delete schema.items;
    else schema.items = written.additionalItems;
  }
  if (written.nullable === true && schema.type !== undefined) schema.type = [schema.type, "null"].flat();
  translateBound(schema, "minimum", "exclusiveMinimum");
  translateBound(schema, "maximum", "exclusiveMaximum");
  return schema;
}
