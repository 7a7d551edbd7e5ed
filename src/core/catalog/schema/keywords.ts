// The JSON Schema keywords that validation reads, from draft-04 to 2020-12, and what each may hold.
import { isJsonObject, type Json, type JsonObject, mapValues, objectOrEmpty, ownValue } from "../../json.ts";

interface KeywordSpec {
  expected: string;
  fits(value: Json): boolean;
  /**
   * Where the keyword's subschemas are. `direct`: its value is one, or is a list of them. `named`: its value
   * maps names to them.
   */
  subschemas?: "direct" | "named";
}

const TYPES: readonly Json[] = ["object", "array", "string", "number", "integer", "boolean", "null"];

const isSchema = (value: Json): boolean => typeof value === "boolean" || isJsonObject(value);
const isStringList = (value: Json): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === "string");
const isListOf = (value: Json, fits: KeywordSpec["fits"]): boolean =>
  Array.isArray(value) && value.length > 0 && value.every(fits);
const isMapOf = (value: Json, fits: KeywordSpec["fits"]): boolean =>
  isJsonObject(value) && Object.values(value).every(fits);
const isType = (value: Json): boolean => TYPES.includes(value);

const KEYWORD_GROUPS: [keywords: string, KeywordSpec][] = [
  [
    "not if then else contains propertyNames additionalProperties additionalItems unevaluatedProperties unevaluatedItems",
    { expected: "a schema", fits: isSchema, subschemas: "direct" },
  ],
  [
    "allOf anyOf oneOf prefixItems",
    {
      expected: "a list of one or more schemas",
      fits: (value) => isListOf(value, isSchema),
      subschemas: "direct",
    },
  ],
  ["items", { expected: "a schema", fits: (value) => [value].flat().every(isSchema), subschemas: "direct" }],
  [
    "properties patternProperties dependentSchemas $defs definitions",
    { expected: "a map of schemas", fits: (value) => isMapOf(value, isSchema), subschemas: "named" },
  ],
  [
    "dependencies",
    {
      expected: "a map of schemas or lists of names",
      fits: (value) => isMapOf(value, (member) => isSchema(member) || isStringList(member)),
      subschemas: "named",
    },
  ],
  [
    "dependentRequired",
    { expected: "a map of lists of names", fits: (value) => isMapOf(value, isStringList) },
  ],
  ["required", { expected: "a list of names", fits: isStringList }],
  [
    "type",
    { expected: `one of ${TYPES.join(", ")}`, fits: (value) => isType(value) || isListOf(value, isType) },
  ],
  ["enum", { expected: "a list", fits: Array.isArray }],
  ["const", { expected: "a value", fits: () => true }],
  ["pattern $ref $schema", { expected: "text", fits: (value) => typeof value === "string" }],
  ["uniqueItems", { expected: "true or false", fits: (value) => typeof value === "boolean" }],
  ["minimum maximum", { expected: "a number", fits: (value) => typeof value === "number" }],
  [
    "exclusiveMinimum exclusiveMaximum",
    { expected: "a number", fits: (value) => typeof value === "number" || typeof value === "boolean" },
  ],
  ["multipleOf", { expected: "a number above 0", fits: (value) => typeof value === "number" && value > 0 }],
  [
    "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
    { expected: "a whole number, 0 or more", fits: (value) => Number.isInteger(value) && Number(value) >= 0 },
  ],
];

export const SCHEMA_KEYWORDS: ReadonlyMap<string, KeywordSpec> = new Map(
  KEYWORD_GROUPS.flatMap(([keywords, spec]) =>
    keywords.split(" ").map((keyword): [string, KeywordSpec] => [keyword, spec]),
  ),
);

/** `steps` lead from the parent to the subschema: a keyword, then perhaps a name or an index. */
type SubschemaMapper = (subschema: JsonObject, steps: string[]) => Json;

/**
 * A copy of the schema with `mapper` applied to each direct subschema, except those that are `true` or
 * `false`.
 */
export function mapSubschemas(schema: JsonObject, mapper: SubschemaMapper): JsonObject {
  const at = (value: Json, ...steps: string[]): Json => (isJsonObject(value) ? mapper(value, steps) : value);
  return mapValues(schema, (value, keyword) => {
    const subschemas = SCHEMA_KEYWORDS.get(keyword)?.subschemas;
    if (subschemas === "named" && isJsonObject(value))
      return mapValues(value, (one, name) => at(one, keyword, name));
    if (subschemas !== "direct") return value;
    return Array.isArray(value)
      ? value.map((one, index) => at(one, keyword, String(index)))
      : at(value, keyword);
  });
}

/** Visits the schema and every subschema written in it, parents first. No `$ref` is followed. */
export function eachSubschema(root: JsonObject, visit: (schema: JsonObject, path: string[]) => void): void {
  const walk = (schema: JsonObject, path: string[]): null => {
    visit(schema, path);
    mapSubschemas(schema, (subschema, steps) => walk(subschema, [...path, ...steps]));
    return null;
  };
  walk(root, []);
}

/** What `schema` has at the `steps` that `mapSubschemas` gave for another version of it. */
export function subschemaAt(schema: JsonObject, [keyword = "", step]: string[]): Json | undefined {
  const value = ownValue(schema, keyword);
  if (step === undefined) return value;
  return Array.isArray(value) ? value[Number(step)] : ownValue(objectOrEmpty(value), step);
}
