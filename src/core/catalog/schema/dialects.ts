// Every dialect is restated in 2020-12, so that one reading of a schema serves validation, the search
// for undeclared arguments and rule paths.
import type { JsonObject } from "../../json.ts";
import { KEYWORDS } from "./keywords.ts";

export type Dialect = "draft-04" | "draft-07" | "2019-09" | "2020-12" | "unknown";

const MARKER = /^https?:\/\/json-schema\.org\/(draft-0[467]|draft\/2019-09|draft\/2020-12)\/schema#?$/;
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
const IGNORED: Record<Dialect, ReadonlySet<string>> = {
  "draft-04": new Set([...NOT_ASSERTIONS, ...SINCE_2019, "prefixItems"]),
  "draft-07": new Set([...NOT_ASSERTIONS, ...SINCE_2019, "prefixItems"]),
  "2019-09": new Set([...NOT_ASSERTIONS, "prefixItems"]),
  "2020-12": new Set(NOT_ASSERTIONS),
  unknown: new Set(NOT_ASSERTIONS),
};

/** MCP makes 2020-12 the default. */
export function dialectOf(root: JsonObject): Dialect {
  if (typeof root.$schema !== "string") return "2020-12";
  return DIALECTS.get(MARKER.exec(root.$schema)?.[1]) ?? "unknown";
}

function restateBound(schema: JsonObject, inclusive: string, exclusive: string): void {
  const bound = schema[inclusive];
  if (schema[exclusive] === true && bound !== undefined) schema[exclusive] = bound;
  else if (typeof schema[exclusive] === "boolean") delete schema[exclusive];
}

/**
 * The assertions of one schema object, in 2020-12, and nothing else: Ajv gives meanings of its own to
 * `$async`, `id` and `nullable`. An older form that can mean only one thing is read under any marker.
 */
export function assertionsOf(written: JsonObject, dialect: Dialect): JsonObject {
  const schema = Object.fromEntries(
    Object.entries(written).filter(([keyword]) => KEYWORDS.has(keyword) && !IGNORED[dialect].has(keyword)),
  );
  if (Array.isArray(written.items)) {
    if (written.items.length > 0) schema.prefixItems = written.items;
    if (written.additionalItems === undefined) delete schema.items;
    else schema.items = written.additionalItems;
  }
  if (written.nullable === true && schema.type !== undefined) schema.type = [schema.type, "null"].flat();
  restateBound(schema, "minimum", "exclusiveMinimum");
  restateBound(schema, "maximum", "exclusiveMaximum");
  return schema;
}
